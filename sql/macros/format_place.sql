create or replace macro format_place(document, sentence, token) as concat_ws(':', document, sentence, token);
