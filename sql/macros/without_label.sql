-- The frame that is left when one of its labels is taken out, once.
create or replace macro without_label(frame, label) as
case
    when frame = label then '<empty>'
    when starts_with(frame, label || '+') then frame[len(label) + 2:]
    else frame[:strpos(frame || '+', '+' || label || '+') - 1] || frame[strpos(frame || '+', '+' || label || '+') + len(label) + 1:]
end;
