from dataclasses import replace

from extract.comment_keys import comment_key, comment_labels, shared_key, with_keys
from extract.model import Comment, Node


def said(*lines, author="Ida", date="2020-05-01T10:00:00"):
    return Comment(author=author, date=date, body=tuple(Node("p", (line,)) for line in lines))


def test_a_key_does_not_slide_when_other_comments_come_or_go():
    thread = [said("Thanks!"), said("Thanks!", author="Bo"), said("And the heron?")]
    labels = comment_labels(thread)
    assert len(set(labels)) == 3
    assert comment_labels(thread[1:]) == labels[1:]
    assert comment_labels([said("First"), *thread])[1:] == labels


def test_a_key_outlasts_another_reading_of_the_text():
    before = said("says:", "What a fine  heron -- it's grey :-)", "Reply")
    after = said("What a fine heron – it’s grey 🙂", date="2020-05-01T10:00:00+02:00")
    assert comment_key(before) == comment_key(after)


def test_a_stored_key_outlasts_a_correction():
    [keyed] = with_keys((said("A heron"),))
    assert comment_key(replace(keyed, author="Somebody else")) == comment_key(keyed)


def test_repetitions_and_taken_numbers_get_labels_of_their_own():
    numbered = replace(said("A crane"), id=7)
    first, second, third, fourth = comment_labels([said("Hi"), said("Hi"), numbered, numbered])
    assert second != first == shared_key(second)
    assert (third, fourth[0]) == ("c7", "n")
