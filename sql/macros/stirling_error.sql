-- ln(n!) minus Stirling's formula for it.
create or replace macro stirling_error(n) as
case when n < 1e4 then lgamma(n + 1) - (n + 0.5) * ln(n) + n - ln(2 * pi()) / 2 else 1 / (12 * n) end;
