-- The label of a phrase whose head only introduces a clause: `pp/na/loc(cp/żeby)` for `na tym, żeby`.
create or replace macro format_correlate(label, clause) as label || '(' || clause || ')';
