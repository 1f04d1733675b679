"""The words that HTCondor puts around a name.

Each named group is a sighting of that form. One that ends in "_if_rare" follows words that can also lead into an
ordinary phrase ("user log", "from host"), so it counts only if it is no ordinary word.
"""

import re

LABEL = r"[^\W_](?:[\w-]{0,61}[^\W_])?"
DNS = rf"{LABEL}(?:\.{LABEL}){{0,9}}"
USER = r"\w(?:[\w.-]{0,62}\w)?\$?"
_QUOTED_USER = r"(?!\d+ )\w[^\n\"'@\\/<>()]{0,62}(?<! )"
_NETBIOS = r"[^\W\d_][\w.-]{1,30}"
_SLOT = r"(?:slot|vm|glidein)[\d_]*@"
# Between an attribute and its value in a ClassAd, XML, JSON or the environment.
_IS = r"""(?:"><s>|"?(?: = |=|: | == | =\?= )["']?)(?!(?i:my|target)\.)"""
_IS_STRING = r"""(?:"><s>|"?(?: = |=|: | == | =\?= )")"""
_ACCOUNT_ENDS = r"(?![\w\\]|\.\w)"


def _after(leads: str, name: str) -> str:
    return "(?:" + "|".join(line.strip() for line in leads.strip().splitlines()) + ")" + name


_HOSTS = (
    rf"\b{_SLOT}(?:glidein[\d_]*@)?(?P<machine>{DNS})",
    rf"[?&]alias=(?P<machine>{DNS})",
    rf"://(?:(?P<user>{USER})(?::[^\s/]{{0,256}})?@)?(?P<machine>{DNS})",
    rf"<(?P<machine_if_rare>{DNS}):\d{{2,5}}[?>]",
    # A security session's id and both forms of GlobalJobId.
    rf"(?<![\w.-])(?P<machine>(?=[^\W\d]){DNS})(?::\d+:\d{{9,10}}:\d|#\d+\.\d+#\d|#\d{{9,10}}#\d+\.\d)",
    rf"(?:Submitting machine is \"|at access point |I am: hostname: |doma?i?n name: )(?P<machine>{DNS})",
    _after(
        r"""
        execution point|Error from(?: starter on)?|to run on|evicted from|reconnect to|(?:to|update) collector
        [Hh]ost ?name:?|(?:from|on|to|remote) (?:host|machine)|Using name:|of client machine|\bhost ?=
        """,
        rf" ?[('\"]?(?P<machine_if_rare>{DNS})(?![\w@])",
    ),
    _after(
        r"""
        \bMachine|(?:Remote|Submit|Execute|Collector|Schedd|Startd)(?:Host|Name|Pool)|MachineAttrMachine\d
        _HOST|HOSTNAME|COMPUTERNAME
        """,
        rf"{_IS}(?P<machine_if_rare>{DNS})(?![\w@])",
    ),
)
_DOMAINS = (
    rf"[?&]PrivNet=(?P<realm>{DNS})",
    rf"(?:(?:Uid|FileSystem|Trust)Domain|_DOMAIN(?:_NAME)?|USERDNSDOMAIN)(?:{_IS}| \()(?P<realm>{DNS})",
    rf"(?:trust domain(?: is)?|realm|/afs/|/cvmfs/) ?(?P<realm_if_rare>{LABEL}\.{DNS})",
    rf"(?:NTDomain|USERDOMAIN){_IS}(?P<windows_domain>{_NETBIOS})",
    rf"\b[Dd]omain(?: controller)?(?:: | \(| '| )(?P<windows_domain_if_rare>{_NETBIOS})(?<!\.)(?![\w\\])",
)
_USERS = (
    # A mail address has this form too.
    rf"(?<![\w.+-])(?!{_SLOT})(?P<user>\w[\w.+-]{{0,63}}\$?)@(?P<realm>(?!\d+\b(?![.-])){DNS})",
    rf"(?<![\w\\/:.$~-])(?!HK)(?P<windows_domain>[A-Z][A-Z\d_-]{{1,14}})\\{{1,2}}(?P<user>{USER}){_ACCOUNT_ENDS}",
    _after(
        r"\bas|[Uu]ser|[Aa]ccount|[Oo]wner|group|for|Checking",
        rf" [(\"']?(?P<windows_domain_if_rare>{_NETBIOS})\\{{1,2}}(?P<user_if_rare>{USER}){_ACCOUNT_ENDS}",
    ),
    _after(
        r"\b(?:Remote|Os|OS|Notify|AcctGroup|Job)?(?:Owner|User)|AcctGroup|AccountingGroup|\bSubmitter|ProjectName",
        rf"{_IS_STRING}(?P<user>{_QUOTED_USER})[\"<]",
    ),
    _after(
        r"""
        \b(?:USER|USERNAME|LOGNAME|[Uu]ser|[Oo]wner|os_user)=|/user:|\bOwner_|\(by user\s|Remote owner is\s
        (?:Negotiating for (?:owner|Submitter)|ad owner|queue submit owner):\s+
        (?:Finished negotiating|sending RRL|flock level|collectors|central manager) for\s
        OwnerCheck\(|SetEffectiveOwner\(|success: owner \(|(?:getpwnam|uname|login)\("?
        (?:>|#\.\.\.|#\d{1,10}) for (?=[\w.$-]+(?:[,):]|$| for shared))
        """,
        rf"(?P<user>{USER})(?![\w\\@])",
    ),
    rf"(?:[Uu]ser(?:name)?|[Aa]ccount|[Oo]wner|login|OwnerCheck \w+,):? [\"'(](?P<user>{_QUOTED_USER})[\"')]",
    _after(
        r"""
        \b[Uu]ser(?:name)?|[Aa]ccount(?: Name)?|\b[Oo]wner|dis-allowed value|PERMISSION \w+ to|credential for
        Negotiati(?:ng|on) with|negotiation for|requested by|(?:Matched|Rejected) \d+\.\d+
        """,
        rf"(?::| =)? (?P<user_if_rare>{USER})(?![\w\\@(=/])",
    ),
)
CONTEXTS = [re.compile(pattern, re.MULTILINE) for pattern in (*_HOSTS, *_DOMAINS, *_USERS)]
