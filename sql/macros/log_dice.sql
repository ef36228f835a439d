-- Rychlý's logDice: 14 if two items always occur together, and 1 less for each halving. It is independent of corpus size.
create or replace macro log_dice(pair_count, first_count, second_count) as
14 + log2(2 * pair_count / (first_count + second_count));
