create or replace view measures as
from (values ('frames-np-pp', 1), ('frames', 2), ('arguments', 3)) as measure_rows (measure, measure_number);
