-- Every row of a run's decisions file. `frame` is a frame, a label or a schema, as `covers` says.
create table if not exists entry_decisions (
    run varchar, verb varchar, covers varchar, frame varchar, example varchar, accepted boolean, note varchar
);

-- What decisions on labels do to frames. A null leaves the statistic's value; `heir` has received the frame's count.
create table if not exists stored_label_effects (
    run varchar, verb varchar, frame varchar, count double, accepted boolean, heir varchar
);
