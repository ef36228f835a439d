-- ln P(X >= k) for X ~ Bin(n, p), which is ln I_p(k, n - k + 1) and so holds for fractional counts too.
-- Below the mean it is 1 minus the other tail. The one-element lists only name intermediate values.
create or replace macro ln_binomial_tail(k, n, p) as
case when k <= 0 then 0::double else
    list_transform(
        list_transform(
            [case
                when p * (n + 3) < k + 1 then {a: k::double, b: n - k + 1::double, x: p::double, y: 1::double - p}
                else {a: n - k + 1::double, b: k::double, x: 1::double - p, y: p::double}
            end],
            lambda side: ln_incomplete_beta(side['a'], side['b'], side['x'], side['y'])
        ),
        lambda tail: case when p * (n + 3) < k + 1 then tail else ln(greatest(1 - exp(tail), 1e-300)) end
    )[1]
end;
