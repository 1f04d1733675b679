import html
import quopri

import pytest

from tests.sources import containers
from tests.sources.samples import EVENT_LOG, SHADOW_LOG, STARTER_LOG, XML_LOG

BODY = f"Grüße,\n\nthe ShadowLog:\n\n{SHADOW_LOG}\nThanks\n"


def assert_points_into(content, found):
    in_file = content.decode("latin-1").split("\n")
    for line, first, last in found:
        assert line[:17] in in_file[first - 1].replace("&nbsp;", " ")
        assert line[-1] in in_file[last - 1]


@pytest.mark.parametrize("transfer", ["8bit", "quoted-printable"])
@pytest.mark.parametrize("charset", ["utf-8", "iso-8859-1"])
@pytest.mark.parametrize("line_end", [b"\n", b"\r\n"])
def test_a_mail_keeps_the_lines_of_its_file(read, lines, text, transfer, charset, line_end):
    content = containers.mail(BODY, transfer, {"x.png": b"\x89PNG"}, charset=charset).replace(b"\n", line_end)
    assert read(content)[0].passages[0].hint == "the ShadowLog:"
    assert text(content) == SHADOW_LOG
    assert_points_into(content, lines(content))


def test_base64_and_attachments_are_sources_of_their_own(read, text):
    attachments = {"jöb.log": EVENT_LOG.encode("utf-16"), "logs.zip": containers.zipped({"exec1/Log": STARTER_LOG})}
    sources = read(containers.mail(BODY, "base64", attachments), "post.eml")
    assert [source.name for source in sources] == [
        "post.eml",
        "post.eml/message.txt",
        "post.eml/jöb.log",
        "post.eml/logs.zip/exec1/Log",
    ]
    assert text(sources) == SHADOW_LOG + EVENT_LOG + STARTER_LOG


def test_flowed_text(lines, text):
    content = containers.flowed_mail(SHADOW_LOG)
    assert text(content) == SHADOW_LOG
    assert_points_into(content, lines(content))


def test_a_mailbox(lines, text):
    separator = b"From a.user@example.org Fri Dec 25 10:00:00 2026\n"
    mails = [containers.mail(BODY, "quoted-printable"), containers.mail("No log."), containers.mail(STARTER_LOG)]
    content = b"\n".join(separator + mail for mail in mails)
    assert text(content) == SHADOW_LOG + STARTER_LOG
    assert_points_into(content, lines(content))


def test_a_mail_in_both_plain_and_html_counts_once(text):
    import email.policy

    message = email.message_from_bytes(containers.mail(BODY, "8bit"), policy=email.policy.default)
    message.add_alternative(f"<pre>{html.escape(BODY)}</pre>", subtype="html")
    assert text(message.as_bytes()) == SHADOW_LOG


def test_quoted_printable_pasted_without_its_headers(text):
    assert text(quopri.encodestring(BODY.encode())) == SHADOW_LOG


def test_an_outlook_message(read, text):
    content = containers.outlook_message(BODY, {"job.log": EVENT_LOG.encode()})
    assert [source.name for source in read(content, "a.msg")] == ["a.msg/message.txt", "a.msg/job.log"]
    assert text(content) == SHADOW_LOG + EVENT_LOG
    assert "damaged or cut short" in read(content[:600] + content[1500:])[0].skipped


PAGES = {
    "pre": lambda log: f"<pre style='margin: 0'>\n{html.escape(log)}</pre>",
    "breaks": lambda log: html.escape(log).replace(" ", "&nbsp;").replace("\n", "<br>\n"),
    "paragraphs": lambda log: "".join(f"<p>{html.escape(line)}<o:p></o:p></p>\n" for line in log.splitlines()),
    "bare": lambda log: f"<blockquote><tt>{log.replace(chr(10), '<BR>' + chr(10))}</tt></blockquote>",
}


@pytest.mark.parametrize("mark_up", PAGES.values(), ids=PAGES)
def test_a_saved_page(lines, text, mark_up):
    head = f"<!-- MHonArc -->\n<html><head><script>\n{STARTER_LOG}</script></head>\n<body><h1>Held</h1>\n"
    content = f"{head}{mark_up(SHADOW_LOG)}<hr><ul><li>Next by date</li></ul></body></html>".encode()
    assert text(content) == SHADOW_LOG
    assert_points_into(content, lines(content))


def test_xml_events_in_an_html_mail(text):
    assert text(containers.mail(PAGES["breaks"](XML_LOG), "quoted-printable", subtype="html")) == EVENT_LOG


def test_parts_nested_without_end_are_refused(read):
    [source] = read(b"MIME-Version: 1.0\n" + b"Content-Type: message/rfc822\n\n" * 5000)
    assert source.skipped == "Its parts lie within each other more deeply than the limit of 30."
