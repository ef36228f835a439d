-- The output of matching. Runs with the same grammar and corpus share a set; one that no run references is dropped.
create table if not exists stored_sets (set_id integer, key varchar, warnings varchar[], total double);

-- An incremental run keeps the ids of its base set, so their order means nothing. `document_index` is the corpus order.
create table if not exists stored_documents (set_id integer, document_id integer, document varchar, document_index integer);
create table if not exists stored_verbs (set_id integer, verb_id integer, verb varchar);
create table if not exists stored_frames (set_id integer, frame_id integer, frame varchar);
create table if not exists stored_labels (set_id integer, labels varchar[]);
-- Head lemmas, word forms, notes, and the values of subjects and aspects.
create table if not exists stored_words (set_id integer, word_id integer, word varchar);

create table if not exists stored_cues (
    set_id integer, document_id integer, sentence integer, token integer,
    verb_id integer, negated boolean, frame_id integer, weight double,
    subject_id integer, subject_head_id integer, aspect_id integer
);

create table if not exists stored_arguments (
    set_id integer, document_id integer, sentence integer, token integer,
    dependent integer, label_id integer, head_id integer, note_id integer, counted boolean, gold boolean,
    verb_id integer, negated boolean, weight float, form_id integer, first_token integer, last_token integer
);

create table if not exists stored_examples (
    set_id integer, document_id integer, sentence integer, token integer,
    verb_id integer, negated boolean, frame_id integer,
    text varchar, spans struct(label integer, start integer, stop integer)[]
);

create table if not exists stored_hits (set_id integer, number integer, hits bigint);
create table if not exists stored_skipped (set_id integer, reason varchar, count bigint);

-- The cues summed: for the pair, for its verb and for its frame. `sure_count` leaves out shared cues.
create table if not exists stored_counts (
    set_id integer, verb_id integer, negated boolean, frame_id integer,
    pair_count double, sure_count double, verb_count double, frame_count double
);

-- The affirmative cues, summed by their subject and aspect.
create table if not exists stored_feature_counts (
    set_id integer, verb_id integer, frame_id integer, subject_id integer, aspect_id integer, count double
);

-- What an incremental run compares, to find the rows that it can keep.
create table if not exists stored_set_digests (
    set_id integer, grammar_key varchar, shard_digests varchar[], example_digests ubigint[]
);
create table if not exists stored_shard_ranges (
    set_id integer, shard_key bigint, document_id integer, first_sentence integer, last_sentence integer
);
