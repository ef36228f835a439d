-- The frames that the selected statistic accepts at the main cutoff, overruled by the user's own decisions.
create or replace view lexicon as from stored_lexicon order by run, verb, count desc, frame;
