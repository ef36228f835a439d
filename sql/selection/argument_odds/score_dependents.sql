-- Compute the log odds that each dependent is an argument.
-- Inputs: odds_dependents, class_log_odds, phrase_log_odds
-- Outputs: temp view dependent_log_odds
create or replace temp view dependent_log_odds as
with repeats as (
    select cue, label_id, true as repeated from odds_dependents where counted group by cue, label_id having count(*) > 1
)

select dependents.*,
    round(class_term + coalesce(phrase_term, 0) - if(distance < 0, fronted_penalty, 0) - if(repeated, repeated_penalty, 0), 9) as log_odds
from odds_dependents as dependents
left join phrase_log_odds using (verb_id, label_id, head)
left join repeats using (cue, label_id)
join class_log_odds as classes
    on classes.verb_id = dependents.verb_id and classes.label_id = dependents.label_id
    and classes.note is not distinct from dependents.note;
