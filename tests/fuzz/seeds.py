"""Sound inputs for each target to start from."""

import html
import random

from tests.sources import containers, samples
from tests.sources.damage import DAMAGES


def seeds(target):
    log = samples.SHADOW_LOG
    if target == "mail":
        return [containers.mail(log, transfer) for transfer in ("7bit", "quoted-printable", "base64")] + [
            containers.mail(log, "7bit", {"logs.zip": containers.zipped({"ShadowLog": log.encode()})}),
            containers.flowed_mail(log),
        ]
    if target == "page":
        return [f"<p>Log:</p><pre>{html.escape(log)}</pre>".encode(), html.escape(log).replace("\n", "<br>\n").encode()]
    if target == "archives":
        packed = [pack({"submit/ShadowLog": log.encode()}) for pack in containers.ARCHIVERS.values()]
        return [*packed, containers.outlook_message(log, {"job.log": samples.EVENT_LOG.encode()})]
    ads = {
        "xml": [samples.XML_LOG],
        "json": [samples.JSON_LOG],
        "classad": [samples.HISTORY, samples.NEW_CLASSAD_EVENT],
    }
    if target in ads:
        return [text.encode() for text in ads[target]]
    logs = [log, samples.STARTER_LOG, samples.EVENT_LOG]
    damaged = [damage(text, random.Random(1)) for text in logs for damage in DAMAGES]
    whole = [*logs, "\f".join(logs), samples.HOLD_TABLE, *(text for texts in ads.values() for text in texts)]
    return [text.encode() for text in whole + damaged]
