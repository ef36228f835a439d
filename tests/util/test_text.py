import pytest

from valdsl.util.text import DecodeError, decode_text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_decode_text_removes_byte_order_mark(encoding):
    assert decode_text("dać\n".encode(encoding)) == "dać\n"


@pytest.mark.parametrize("prefix", [b"", b"\xef\xbb\xbf"])
def test_decode_error_has_line_and_line_prefix(prefix):
    with pytest.raises(DecodeError, match=r"a\.txt:11: not UTF-8") as raised:
        decode_text(prefix + "x\nżab".encode() + b"\xe6 a", "a.txt", first_line=10)
    assert raised.value.line_prefix == "żab"
