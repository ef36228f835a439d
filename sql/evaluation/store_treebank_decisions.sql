-- Store the selected statistic's prediction for each word with a gold mark.
-- Inputs: $run, $gold, $selected; treebank_gold_marks, treebank_names, treebank_words
-- Outputs: rows in treebank_decisions
insert into treebank_decisions
select $run, $gold, format_place(name, sentence, dependent), verb, label, head, note, gold, argument
from treebank_gold_marks
join treebank_names on name_type = 'document' and id = document_id
left join (from treebank_words where statistic = $selected) using (document_id, sentence, dependent)
order by document_id, sentence, dependent;
