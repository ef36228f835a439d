-- Each idiom's verb, and the sorted label and lemma of its fixed dependents, which identify it in an entry.
create or replace view stored_idiom_lexemes as
select run, set_id, idiom_id, verb, list_sort(list([label, lexeme])) as lexemes
from (select distinct run, idiom_id, verb_id from stored_idiom_uses)
join stored_runs using (run)
join stored_verbs using (set_id, verb_id)
join stored_idiom_alternatives using (run, idiom_id)
where lexeme is not null
group by all;
