-- observed * ln(observed / expected) + expected - observed. The series stays accurate where the two nearly cancel.
create or replace macro deviance(observed, expected) as
case
    when observed <= 0 then expected
    when abs(observed / expected - 1) < 1e-3
        then pow(observed - expected, 2) / (2 * expected) / pow(observed / expected, 1 / 3)
    else observed * ln(observed / expected) + expected - observed
end;
