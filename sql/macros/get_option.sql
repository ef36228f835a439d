create or replace macro get_option(run_name, statistic_name, option_name) as (
    select number from method_options where run = run_name and statistic = statistic_name and option = option_name
);
