"""The normal form: what it leaves out, and what it must keep."""

import pytest

from consistency.outline.module import Module


def keys(text):
    return [statement.key for statement in Module("m.py", text.encode()).top.statement.walk()]


@pytest.mark.parametrize(
    ("left", "right"),
    [
        ("x = 'a'", 'x = (u"a")  # text'),
        ("x = 255", "x = 0xFF"),
        ("x = 1", "x: int = 1"),
        ("x = 'ab'", "x = f'a' 'b'"),
        ("x = ''", "x = f''"),
        ("x = a > b", "x = b < a"),
        ("x = a >= 1", "x = 1 <= a"),
        ("x = a == b", "x = b == a"),
        ("x = s is State.IDLE", "x = State.IDLE is s"),
        ("x = not a is None", "x = a is not None"),
        ("x = not a in b", "x = a not in b"),
        ("x = cast(int, y)", "x = y"),
        ("f(a=1, b=2)", "f(b=2, a=1)"),
        ("def f(x): return g(x)", "async def f(x: int) -> int: return await g(x)"),
        ("with a as b: pass", "async with a as b: pass"),
        ("x = [a for a in b]", "x = [a async for a in b]"),
        ("time.sleep(1)", "await asyncio.sleep(1)"),
        ("return", "return None"),
        ("raise E", "raise E('why')"),
        ("raise E('a %s' % x)", "raise E('b {}'.format(y))"),
        ("raise E(text='a')", "raise E(text=f'{b}')"),
        ("assert x", "assert x, 'why'"),
        ("log.info('a %s', x)", "log.info(f'b {y}')"),
    ],
)
def test_equal(left, right):
    assert keys(left) == keys(right)


@pytest.mark.parametrize(
    ("left", "right"),
    [
        ("x = 1", "x = True"),
        ("x = 1", "x = '1'"),
        ("x = 1", "x = -1"),
        ("x = 'a'", "x = b'a'"),
        ("x = None", "x = 'None'"),
        ("x = a", "x = 'a'"),
        ("x = a", "x = self.a"),
        ("x = (a,)", "x = a"),
        ("x = [a]", "x = (a,)"),
        ("x = 10**30", "x = 10**31"),
        (f"x = 0x{'f' * 5000}", f"x = 0x{'f' * 4999}e"),
        ("x = a < b", "x = a <= b"),
        ("x = a < b", "x = b < a"),
        ("x = not a < b", "x = a < b"),
        ("x = a in b", "x = b in a"),
        ("x = a == b", "x = a is b"),
        ("x = a < b < c", "x = a < b > c"),
        ("x = (a or b) and c", "x = a or (b and c)"),
        ("x = (a - b) - c", "x = a - (b - c)"),
        ("x = a[1:]", "x = a[:1]"),
        ("x = {a: b}", "x = {b: a}"),
        ("x = [a for a in b if c]", "x = [a for a in c if b]"),
        ("x = f'{a}'", "x = f'{a!r}'"),
        ("x = f'{a:.2f}'", "x = f'{a:.3f}'"),
        ("x += 1", "x -= 1"),
        ("f(a, b)", "f(b, a)"),
        ("f(a)", "f(*a)"),
        ("f(*a)", "f(**a)"),
        ("f(a.b)", "f(a).b"),
        ("raise E", "raise F"),
        ("raise E(404)", "raise E(500)"),
        ("raise E", "raise E from None"),
        ("raise E(code='not_found', text='a')", "raise E(code=404, text='a')"),
        ("log.info('a')", "log.error('a')"),
        ("warn('a', FutureWarning)", "warn('a', UserWarning)"),
        ("x = math.log(a)", "x = math.log(b)"),
        ("print('a', file=out)", "print('a', file=err)"),
        ("match x:\n case True: pass", "match x:\n case False: pass"),
        ("try: f()\nexcept E: pass", "try: f()\nexcept* E: pass"),
    ],
    ids=lambda text: text[:30],
)
def test_different(left, right):
    assert keys(left) != keys(right)
