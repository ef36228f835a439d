-- How often the rules expect a dependent class to be an argument: its `map prior`, or else a half.
create or replace macro odds_prior(run_name, dependent_class) as
least(greatest(coalesce(mapped(run_name, 'prior', dependent_class)::double, 0.5), 1e-9), 1 - 1e-9);
