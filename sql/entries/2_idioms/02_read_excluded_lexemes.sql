-- Join the patterns of `map lexeme` by value in constants, which RE2 then compiles once and not for each row.
-- Inputs: $run; maps
-- Outputs: variable excluded_lexemes, a struct of two patterns
set variable excluded_lexemes = (
    select {
        as_first: coalesce(string_agg(pattern, '|') filter (value in ('never', 'second')), ''),
        as_second: coalesce(string_agg(pattern, '|') filter (value = 'never'), '')
    }
    from (select '(?:' || pattern || ')' as pattern, value from maps where run = $run and map = 'lexeme')
);
