"""Printing a review."""

from everyagent.cli.output import say, some_of
from everyagent.review.findings import Review
from everyagent.support.errors import counted, printable


def review_lines(review: Review) -> list[str]:
    lines = [finding.describe() for finding in review.findings]
    lines += [printable(f"- [{one.host}, NOT CHECKED] {one.error}") for one in review.not_checked]
    if review.left_out:
        lines.append(printable(f"Not shown to the reviewers: {some_of(review.left_out)}"))
    return lines


def review_summary(review: Review) -> str:
    sentences = []
    if checked := [one.host for one in review.reviewers if one.checked]:
        total = counted(len(review.findings), "finding")
        sentences.append(f"Reviewed by {', '.join(checked)}: {total}, {len(review.serious)} serious.")
    if review.not_checked:
        sentences.append(f"Not checked by {', '.join(one.host for one in review.not_checked)}.")
    return " ".join(sentences)


def show_review(review: Review) -> None:
    for line in review_lines(review):
        say(line)
    say(review_summary(review), "green" if review.passed else None)
