"""The audit: drawing a sample, marking it post by post, and the accuracy so far."""

from starlette.responses import Response

from flux.corpus.audit import AUDITED, Accuracy, accuracies, audit_origin, read_audit, sampled_posts
from flux.corpus.reading import open_snapshot
from flux.curate.auditing import AuditMark, add_marks, draw_sample
from flux.report.report_files import write_report
from flux.web.attachments import table_attachment
from flux.web.page_request import PAGE, PageRequest


def audit(request: PageRequest) -> Response:
    with open_snapshot(request.folder) as snapshot:
        stored, accuracy = read_audit(request.folder), accuracies(snapshot)
        if request.get("format") == "csv":
            return table_attachment("accuracy", Accuracy._fields, map(Accuracy._asdict, accuracy))
        origin = audit_origin(snapshot)
        sample = [
            (post, {name: stored.mark_on(post, name) for name in AUDITED})
            for post in sampled_posts(snapshot, stored)
        ]
    return request.page(
        "audit.html",
        rows=sample[request.offset : request.offset + PAGE],
        total=len(sample),
        waiting=[post.id for post, marks in sample if None in marks.values()],
        seed=stored.seed,
        accuracy=accuracy,
        origin=origin,
        command=request.command("audit"),
    )


def draw(request: PageRequest) -> Response:
    with open_snapshot(request.folder) as snapshot:
        drawn = draw_sample(snapshot, request.number("sample", 100), request.number("seed"))
        write_report(snapshot)
    return request.done(f"Posts drawn: {len(drawn.posts):,}.", "/audit")


def mark(request: PageRequest) -> Response:
    post, wrong = request.get("post"), request.all("wrong")
    shown = dict(zip(AUDITED, request.get("shown").split(), strict=False))
    with open_snapshot(request.folder) as snapshot:
        add_marks(snapshot, [AuditMark(post, n, n not in wrong, shown.get(n)) for n in AUDITED])
        write_report(snapshot)
    return request.done(None, "/audit")
