-- ln of the regularized incomplete beta function I_x(a, b), for y = 1 - x and x < (a + 1) / (a + b + 2).
create or replace macro ln_incomplete_beta(a, b, x, y) as
-- x^a y^b / (a B(a, b)), in the saddle-point form, which stays accurate for counts in the billions
ln(b / (2 * pi() * a * (a + b))) / 2
+ stirling_error(a + b) - stirling_error(a) - stirling_error(b)
- deviance(a, (a + b) * x) - deviance(b, (a + b) * y)
-- over the continued fraction, summed from its far end; it needs fewer terms the farther a is from the mean
- ln(list_reduce(
    generate_series(
        (6 + least(8 * cbrt((a + b) * x * y) + 6, 150 * (a + b) * x * y / (pow(a * y - b * x, 2) + 1e-30)))::bigint, 0, -1
    )::double[],
    lambda rest, m: 1 - (a + m) * (a + b + m) * x / ((a + 2 * m) * (a + 2 * m + 1))
        / (1 + (m + 1) * (b - m - 1) * x / ((a + 2 * m + 1) * (a + 2 * m + 2) * rest)),
    1::double
));
