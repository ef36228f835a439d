-- Precision, recall and F in percent. Precision is 0 where nothing was predicted.
create or replace macro accuracy(found, wrong, expected) as {
    precision: 100 * found / greatest(found + wrong, 1),
    recall: 100 * found / expected,
    f: 200 * found / (found + wrong + expected)
};
