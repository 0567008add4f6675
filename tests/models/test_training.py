import json
import random
from importlib.util import find_spec

import pytest
import torch
from tokenizers import Tokenizer, models, pre_tokenizers

import spanwerk
from spanwerk.errors import SpanwerkError
from spanwerk.models.card import read_card
from spanwerk.models.combining import build_ensemble
from spanwerk.models.opinion_builder import polarity_of
from spanwerk.models.progress import Progress
from spanwerk.models.recipe import Recipe
from spanwerk.models.teaching import consult
from spanwerk.models.training import train_model
from spanwerk.text.spans import Span
from tests.support import require, run_command

THINGS = ["Film", "Zug", "Kaffee", "Minister", "Drucker", "Verein"]
VERDICTS = {"liebe": "positive", "mag": "positive", "hasse": "negative", "verachte": "negative"}
TINY = {"hidden_size": 64, "intermediate_size": 64, "num_hidden_layers": 2, "num_attention_heads": 2}


def write_corpus(path, count, seed):
    chance = random.Random(seed)
    records = []
    for _ in range(count):
        thing, verb = chance.choice(THINGS), chance.choice([*VERDICTS, "suche", "sehe"])
        record = {"text": f"Ich {verb} den {thing}", "spans": [], "opinions": []}
        if verb in VERDICTS:
            term, target = (
                {"start": 4, "end": 4 + len(verb)},
                {"start": 5 + len(verb), "end": len(record["text"])},
            )
            record["spans"] = [{"label": "sentiment", **term}, {"label": "target", **target}]
            record["opinions"] = [{"target": [target], "polar_terms": [term], "polarity": VERDICTS[verb]}]
        records.append(json.dumps(record))
    path.write_text("\n".join(records))
    return path


@pytest.fixture
def train(tmp_path, registry):
    files = {
        "train": write_corpus(tmp_path / "train.jsonl", 80, 0),
        "dev": write_corpus(tmp_path / "dev.jsonl", 40, 1),
    }

    def run(system, out="model", progress=None, **changes):
        recipe = Recipe(system, **{**files, **changes})
        train_model(
            recipe, tmp_path / out, registry, tmp_path / "cache", "test", progress or Progress(quiet=True)
        )
        return tmp_path / out

    return run


def tiny_bert(folder, seed=0):
    require(find_spec("transformers"), "needs the gbert extra")
    from transformers import BertConfig, BertModel

    entries = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "Ich", "den", "suche", "sehe", *THINGS, *VERDICTS]
    torch.manual_seed(seed)
    BertModel(BertConfig(vocab_size=len(entries), initializer_range=0.1, **TINY)).save_pretrained(folder)
    (folder / "vocab.txt").write_text("\n".join(entries) + "\n")
    return str(folder)


def tiny_xlm_roberta(folder):
    require(find_spec("transformers"), "needs the gbert extra")
    from transformers import XLMRobertaConfig, XLMRobertaModel

    marks, words = (
        ["<s>", "<pad>", "</s>", "<unk>", "<mask>"],
        ["Ich", "den", "suche", "sehe", *THINGS, *VERDICTS],
    )
    entries = [*marks, *(f"▁{word}" for word in words)]
    torch.manual_seed(0)
    config = XLMRobertaConfig(vocab_size=len(entries), initializer_range=0.1, **TINY)
    XLMRobertaModel(config).save_pretrained(folder)
    tokenizer = Tokenizer(models.Unigram([(entry, -1.0) for entry in entries], unk_id=3))
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
    tokenizer.save(str(folder / "tokenizer.json"))
    return str(folder)


def assert_learned(model):
    praise, blame, neither = spanwerk.tag(
        ["Ich mag den Zug", "Ich hasse den Film", "Ich suche den Zug"], model=model
    )
    found = [
        [(o["target"][0]["text"], o["polarity"]) for o in r["opinions"]] for r in (praise, blame, neither)
    ]
    assert found == [[("den Zug", "positive")], [("den Film", "negative")], []]


@pytest.mark.parametrize(("system", "epochs"), [("crf", 30), ("bilstm", 6)])
def test_a_saved_model_has_learned(train, system, epochs):
    assert_learned(train(system, epochs=epochs))


def test_an_encoder_learns_and_insists_on_its_base_model(train, tmp_path, monkeypatch):
    model = train("encoder", epochs=12, base=tiny_bert(tmp_path / "base"))
    assert_learned(model)
    monkeypatch.setenv("SPANWERK_BASE_MODEL", tiny_bert(tmp_path / "other", seed=1))
    with pytest.raises(SpanwerkError, match="differs"):
        spanwerk.tag("Ich mag den Zug", model=model)


def test_xlm_roberta_is_a_base_for_encoders_alone(train, tmp_path):
    base = tiny_xlm_roberta(tmp_path / "base")
    assert_learned(train("encoder", epochs=12, base=base))
    with pytest.raises(SpanwerkError, match="need a BERT model"):
        train("bilstm", epochs=1, base=base)


def test_a_base_model_of_another_family_is_refused(train, tmp_path):
    base = tiny_bert(tmp_path / "base")
    (tmp_path / "base" / "config.json").write_text('{"model_type": "electra"}')
    with pytest.raises(SpanwerkError, match="electra"):
        train("encoder", epochs=1, base=base)


def test_the_mean_of_two_runs_is_another_model_that_has_learned(train, tmp_path):
    base = tiny_bert(tmp_path / "base")
    one, two = (train("encoder", f"runs-{runs}", epochs=12, base=base, runs=runs) for runs in (1, 2))
    assert read_card(one).version != read_card(two).version
    assert_learned(two)


def test_merged_encoders_have_the_mean_of_their_weights(train, registry, tmp_path):
    base = tiny_bert(tmp_path / "base")
    members = [train("encoder", f"epochs-{epochs}", epochs=epochs, base=base) for epochs in (12, 14)]

    def merge(*models, merge=True, rank=None):
        dev, out, quiet = tmp_path / "dev.jsonl", tmp_path / "merged", Progress(quiet=True)
        build_ensemble(list(map(str, models)), dev, out, registry, "merge", quiet, merge, rank)
        return out

    one, two, merged = (
        registry.get_name_or_folder(model).network.state_dict() for model in (*members, merge(*members))
    )
    for name, weight in merged.items():
        torch.testing.assert_close(weight, (one[name] + two[name]) / 2, atol=1e-3, rtol=0)
    assert sum((one[name] - two[name]).abs().max() > 0.01 for name in one) > 5
    assert_learned(tmp_path / "merged")
    assert read_card(tmp_path / "merged").commands == ["test", "merge"]

    # An adapter beside itself has twice the rank that it needs, so halving it loses nothing.
    halved = merge(members[0], members[0], rank=16)
    torch.testing.assert_close(
        registry.get_name_or_folder(halved).network.state_dict(), one, atol=1e-3, rtol=0
    )
    assert len({(model / "weights.safetensors").stat().st_size for model in (halved, members[0])}) == 1
    with pytest.raises(SpanwerkError, match="--rank needs --merge"):
        merge(*members, merge=False, rank=16)
    for other in (train("encoder", "other-seed", epochs=1, base=base, seed=2), train("crf", epochs=1)):
        with pytest.raises(SpanwerkError, match="--merge needs"):
            merge(members[0], other)


def test_an_encoder_goes_on_from_a_trained_one(train, tmp_path):
    """The second file has only praise, so the blame can only be known from the first model."""
    first = train("encoder", "first", epochs=12, base=tiny_bert(tmp_path / "base"), runs=2)
    lines = (tmp_path / "train.jsonl").read_text().split("\n")
    (tmp_path / "praise.jsonl").write_text("\n".join([line for line in lines if "negative" not in line][:6]))
    second = train("encoder", "second", epochs=1, train=tmp_path / "praise.jsonl", start=str(first))
    assert_learned(second)
    card = read_card(second)
    assert card.version != read_card(first).version
    assert card.base_model == str(tmp_path / "base")
    assert card.data == ["train.jsonl: 80 documents", "praise.jsonl: 6 documents"]


def test_a_start_that_does_not_fit_is_refused(train, tmp_path):
    first = str(train("encoder", "first", epochs=1, base=tiny_bert(tmp_path / "base")))
    names = tmp_path / "names.conll"
    names.write_text("Ich\tO\nsehe\tO\nden\tO\nMinister\tB-PER\n")
    for changes, cause in [
        ({"start": "bilstm"}, "needs the system encoder"),
        ({"start": first, "train": names, "dev": names}, "has the labels"),
        ({"start": first, "normalize": False}, "trained with --normalize"),
        ({"start": first, "base": tiny_bert(tmp_path / "other", seed=1)}, "differs"),
    ]:
        with pytest.raises(SpanwerkError, match=cause):
            train("encoder", epochs=1, **changes)


def test_a_bilstm_goes_on_from_a_trained_one(train, tmp_path):
    """The second file has only praise, so the blame can only be known from the first model."""
    first = str(train("bilstm", "first", epochs=6))
    lines = (tmp_path / "train.jsonl").read_text().split("\n")
    (tmp_path / "praise.jsonl").write_text("\n".join([line for line in lines if "negative" not in line][:6]))
    second = train("bilstm", "second", epochs=1, train=tmp_path / "praise.jsonl", start=first)
    assert_learned(second)
    assert read_card(second).version != read_card(tmp_path / "first").version
    with pytest.raises(SpanwerkError, match="takes no --base"):
        train("bilstm", start=first, base="deepset/gbert-base")


def test_drills_teach_negation_and_the_words_of_a_lexicon(train, registry, tmp_path, capsys):
    """The training file has neither, and the lexicon's two words are made up."""
    (tmp_path / "lexicon").write_text("blarg POS=1 adj\nwumpig NEG=1 adj\nbroken")
    model = train("crf", progress=Progress(), epochs=30, lexicon=tmp_path / "lexicon", drills=2000)
    assert capsys.readouterr().err.count("skipped 1 malformed") == 1
    tagger = registry.get_name_or_folder(model)
    expected = {
        "Der Zug ist blarg": "positive",
        "Der Zug ist wumpig": "negative",
        "Der Zug ist nicht blarg": "negative",
        "Der Zug ist weder blarg noch gut": "negative",
        "Der Zug war noch nie so blarg": "positive",
        "Der Zug ist nicht nur wumpig , sondern auch schlecht": "negative",
        "Den Zug mag niemand": "negative",
        "Den Zug mag ich": "positive",
        "Den Zug mag ich nicht": "negative",
    }
    texts = [text.split() for text in expected]
    found = [
        polarity_of(Span("target", 0, 2), words, columns, tagger.heads)
        for words, columns in zip(texts, tagger.probabilities(texts), strict=True)
    ]
    assert found == list(expected.values())


def test_remixed_posts_reach_the_teacher(train, tmp_path):
    (tmp_path / "long.conll").write_text(
        "".join(
            f"Ich\tO\n{verb}\tO\nden\tO\n{thing}\tB-target\nsehr\tO\n\n"
            for verb, thing in zip(VERDICTS, THINGS, strict=False)
        )
    )
    files = {"train": tmp_path / "long.conll", "dev": tmp_path / "long.conll"}
    teacher, progress = train("crf", "teacher", epochs=5, **files), Stopping(None)
    train("bilstm", epochs=1, teachers=(str(teacher),), remix=5, progress=progress, **files)
    assert "teacher labels 9 texts." in progress.notes


@pytest.mark.parametrize(("system", "epochs"), [("crf", 30), ("bilstm", 6)])
def test_a_student_learns_from_its_teacher_what_gold_does_not_show(train, tmp_path, system, epochs):
    teacher = train("bilstm", "teacher", epochs=6)
    lines = (tmp_path / "train.jsonl").read_text().split("\n")
    (tmp_path / "praise.jsonl").write_text("\n".join([line for line in lines if "negative" not in line][:6]))
    (tmp_path / "posts.txt").write_text("\n".join(json.loads(line)["text"] for line in lines))
    changes = {
        "train": tmp_path / "praise.jsonl",
        "teachers": (str(teacher),),
        "unlabelled": (tmp_path / "posts.txt",),
    }
    assert_learned(train(system, epochs=epochs, **changes))


def write_posts(path, verb):
    path.write_text("\n".join(f"Ich {verb} den {thing} {more}" for thing in THINGS for more in ["", *THINGS]))
    return (path,)


@pytest.mark.parametrize("system", ["bilstm", "encoder"])
@pytest.mark.parametrize(("praise", "blame"), [("suche", "sehe"), ("sehe", "suche")])
def test_posts_labelled_as_a_whole_teach_polarity(train, registry, tmp_path, system, praise, blame):
    """In the training file both verbs are neutral."""
    model = train(
        system,
        epochs=12 if system == "encoder" else 4,
        base=tiny_bert(tmp_path / "base") if system == "encoder" else None,
        positive=write_posts(tmp_path / "positive.txt", praise),
        negative=write_posts(tmp_path / "negative.txt", blame),
    )
    tagger = registry.get_name_or_folder(model)
    rows = tagger.probabilities([["Ich", verb, "den", "Zug"] for verb in (praise, blame)])
    assert [columns[-1, tagger.heads.polarity].argmax() for columns in rows] == [0, 1]


def test_labelled_targets_overrule_gold_and_teach_new_posts(train, registry, tmp_path):
    """In the training file "mag" is positive, and "kaufe" and "verkaufe" do not occur."""
    expected = {"mag": "negative", "kaufe": "positive", "verkaufe": "negative"}
    records = [
        {
            "text": text,
            "opinions": [{"target": [{"start": 5 + len(verb), "end": len(text)}], "polarity": polarity}],
        }
        for verb, polarity in expected.items()
        for text in (f"Ich {verb} den {thing}" for thing in THINGS)
    ]
    (tmp_path / "polarities.json").write_text(json.dumps(records))
    model = train("bilstm", epochs=6, polarities=tmp_path / "polarities.json")
    tagger = registry.get_name_or_folder(model)
    rows = tagger.probabilities([["Ich", verb, "den", "Zug"] for verb in [*expected, "liebe"]])
    assert [columns[-1, tagger.heads.polarity].argmax() for columns in rows] == [1, 0, 1, 0]


def copy_with(source, name, change):
    records = (change(json.loads(line)) for line in source.read_text().split("\n"))
    source.with_name(name).write_text("\n".join(map(json.dumps, records)))
    return source.with_name(name)


def spans_alone(record):
    return {"text": record["text"], "spans": record["spans"]}


def without_polar_terms(record):
    return record | {"opinions": [opinion | {"polar_terms": []} for opinion in record["opinions"]]}


@pytest.mark.parametrize(("system", "epochs"), [("crf", 30), ("bilstm", 6)])
@pytest.mark.parametrize("given_by", ["opinions", "targets", "posts"])
def test_polarity_is_learned_without_polar_terms(train, tmp_path, system, epochs, given_by):
    full = tmp_path / "train.jsonl"
    spans = copy_with(full, "spans.jsonl", spans_alone)
    changes = {
        "opinions": {"train": copy_with(full, "opinions.jsonl", without_polar_terms)},
        "targets": {"train": spans, "polarities": full},
        "posts": {
            "train": spans,
            "positive": write_posts(tmp_path / "positive.txt", "mag"),
            "negative": write_posts(tmp_path / "negative.txt", "hasse"),
        },
    }
    model = train(system, epochs=epochs, **changes[given_by])
    assert_learned(model)
    [result] = spanwerk.tag(["Ich mag den Zug\nIch hasse den Film"], model=model, threshold=0)
    assert {len(opinion["polar_terms"]) for opinion in result["opinions"]} == {0}


def test_a_teacher_has_no_say_in_what_it_did_not_learn(train, registry, tmp_path):
    spans = copy_with(tmp_path / "train.jsonl", "spans.jsonl", spans_alone)
    ignorant, knowing = (
        registry.get_name_or_folder(folder)
        for folder in (train("crf", "ignorant", epochs=9, train=spans), train("crf", "knowing", epochs=9))
    )
    heads, texts = knowing.heads, [["Ich", "mag", "den", "Zug"]]
    opinion_columns = slice(heads.polar_term.start, heads.polarity.stop)
    [alone], [together] = (
        consult(teachers, heads, texts, tmp_path / "cache", Progress(quiet=True))
        for teachers in ([ignorant], [ignorant, knowing])
    )
    assert not alone[:, opinion_columns].any()
    [expected] = knowing.probabilities(texts)
    assert together[:, opinion_columns] == pytest.approx(expected[:, opinion_columns], abs=1e-3)


class Stopping(Progress):
    def __init__(self, at):
        super().__init__(quiet=True)
        self.at, self.notes = at, []

    def note(self, message):
        if self.at and message.startswith(self.at):
            raise KeyboardInterrupt
        self.notes.append(message)


@pytest.mark.parametrize(("system", "stop"), [("bilstm", "Epoch 2"), ("crf", "polarity")])
def test_a_stopped_run_harms_nothing_and_resumes_to_the_same_model(train, tmp_path, system, stop):
    unbroken = read_card(train(system, "unbroken", epochs=2))
    earlier = read_card(train("crf", epochs=1))
    with pytest.raises(KeyboardInterrupt):
        train(system, epochs=2, progress=Stopping(stop))
    assert read_card(tmp_path / "model") == earlier
    progress = Stopping(None)
    assert read_card(train(system, epochs=2, progress=progress)) == unbroken != earlier
    assert any(note.startswith("Resuming") for note in progress.notes)
    assert not list(tmp_path.glob(".*"))


def test_bad_inputs_are_refused_before_training(train, tmp_path):
    (tmp_path / "blank.txt").write_text("Hallo\tO\n")
    with pytest.raises(SpanwerkError, match="no labelled span"):
        train("crf", train=tmp_path / "blank.txt")
    with pytest.raises(SpanwerkError, match="--teacher"):
        train("crf", unlabelled=(tmp_path / "blank.txt",))
    with pytest.raises(SpanwerkError, match="--remix needs"):
        train("bilstm", remix=10)
    with pytest.raises(SpanwerkError, match="--drills needs a --lexicon"):
        train("crf", drills=10)
    with pytest.raises(SpanwerkError, match="--drills needs a --teacher"):
        train("bilstm", drills=10, lexicon=tmp_path / "blank.txt")
    with pytest.raises(SpanwerkError, match="go together"):
        train("bilstm", positive=(tmp_path / "blank.txt",))
    with pytest.raises(SpanwerkError, match="no model folder"):
        train("crf", out=".")


def test_the_commands_work_on_a_users_own_columns_and_labels(tmp_path):
    data = tmp_path / "names.conll"
    data.write_text(
        "".join(f"{name}\tB-PER\nwohnt\tO\nin\tO\nBonn\tB-LOC\n\n" for name in ("Anna", "Ben", "Eva") * 3)
    )
    env = {"SPANWERK_DATA_DIR": str(tmp_path)}
    flags = [
        "--train",
        data,
        "--dev",
        data,
        "--out",
        tmp_path / "models" / "names",
        "--order",
        1,
        "--no-normalize",
    ]
    trained = run_command("train", "crf", *flags, env=env)
    assert trained.returncode == 0, trained.stderr
    scores = json.loads(run_command("evaluate", "names", data, "--json", env=env).stdout)["scores"]["exact"]
    assert (list(scores["labels"]), scores["macro_f1"]) == (["LOC", "PER"], 1)
