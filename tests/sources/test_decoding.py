import pytest

from tests.sources.samples import EVENT_LOG, JSON_LOG, SHADOW_LOG, XML_LOG

LOGS = pytest.mark.parametrize("log", [SHADOW_LOG, EVENT_LOG, XML_LOG, JSON_LOG], ids=["daemon", "text", "xml", "json"])


@LOGS
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_a_log_reads_the_same_after_being_saved_again(lines, log, encoding, line_end):
    log = log.replace("exec1", "büro1")
    assert lines(log.replace("\n", line_end).encode(encoding)) == lines(log)


@pytest.mark.parametrize(
    ("encoding", "message"),
    [
        ("cp1252", "Das System kann die angegebene Datei nicht öffnen, Zugriff für Größe verweigert"),
        ("cp1251", "Не удается найти указанный файл. Удаленный хост принудительно разорвал существующее подключение"),
        ("cp932", "指定されたファイルが見つかりません。既存の接続はリモート ホストに強制的に切断されました。"),
        ("gbk", "系统找不到指定的文件。远程主机强迫关闭了一个现有的连接。"),
    ],
)
def test_a_windows_code_page_is_guessed_and_noted(read, encoding, message):
    log = f"{SHADOW_LOG}12/25/26 09:00:09 Error 2: {message}\n"
    [source] = read(log.encode(encoding))
    assert source.text.read().decode() == log
    assert "is a guess" in source.notes[0]


def test_lines_in_utf8_stay_so_in_a_log_that_is_not(text):
    line = "12/25/26 09:00:09 Größe\n"
    assert text(line.encode() + line.encode("cp1252")) == line * 2


def test_a_log_cut_in_mid_character_is_still_utf8(read):
    [source] = read("12/25/26 09:00:09 Größe ö".encode()[:-1])
    assert source.notes == ()
