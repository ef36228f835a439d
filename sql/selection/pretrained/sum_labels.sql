-- Sum each verb's labels. Those that are often ambiguous are rivals: the dependents of one may be misreadings of another.
-- Inputs: model_pairs, label_means
-- Outputs: label_sums, and the temporary macro rival_ratio
create or replace temp table label_sums as
select verb_id, max(share) as max_share, sum(share) as share_sum, max(if(sure_mean < 0.8, sure_count, 0)) as rival_count
from model_pairs join label_means using (label_id)
group by verb_id;

create or replace temp macro rival_ratio(sure_count, sure_mean, rival_count) as
if(sure_mean < 0.8, (sure_count + 1) / (rival_count + 1), 1);
