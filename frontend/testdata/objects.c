#include <assert.h>
#include <stddef.h>
#include <stdint.h>

struct point { int16_t x, y; };
struct line { struct point from, to; const char *name; };
struct flags { unsigned a : 3; int b : 5; unsigned : 0; _Bool c : 1; uint32_t d : 20; char after; };
struct tagged { char kind; union { struct { uint8_t low, high; }; int32_t *pointer; }; };
struct big { int32_t words[100]; int32_t *last; };
#pragma pack(push, 1)
struct wire { char tag; int32_t *to; uint32_t wide : 27, rest : 13; };
#pragma pack(pop)

int32_t table[] = {1, 2, [5] = 6, 7};
int32_t *middle = &table[5], *end = table + sizeof table / sizeof *table;
struct line lines[] = {1, 2, 3, 4, "first", [2].to = {7, 8}, "third", {.to.y = 9}};
struct flags flags = {9, -3, 2, 0xFFFFF, 'x'};
uint8_t ranges[2][6] = {[0 ... 1] = {[1 ... 3] = 7}, [1][2] = 1};
char text[] = "abc", exact[3] = {"abc"}, rows[][4] = {"ab", "c"};
struct { char n; int16_t rest[]; } flexible = {2, {5, 6}};
struct point *literal = &(struct point){3, 4};
struct node { struct node *next; } ring = {&ring};
const int base = 40;
int derived = base + 2;
int tentative; int tentative = 3; int tentative;
_Alignas(8) char aligned;
_Static_assert(offsetof(struct line, to.y) == 6 && offsetof(struct big, words[2]) == 8, "offsets");

static struct point add(struct point a, struct point b) { a.x += b.x; a.y += b.y; return a; }
static int counter(void) { static int n = 10; return n++; }

int main(void)
{
    assert(end - table == 7 && *middle == 6 && middle[-4] == 2 && 1[middle] == 7 && table[3] == 0 && middle < end);
    assert(sizeof lines / sizeof *lines == 4 && lines[0].to.x == 3 && lines[0].name[1] == 'i' && !lines[1].name);
    assert(lines[2].to.y == 8 && *lines[2].name == 't' && lines[3].to.y == 9);
    assert(flags.a == 1 && flags.b == -3 && flags.c == 1 && flags.d == 0xFFFFF && flags.after == 'x');
    assert((flags.a = 12) == 4 && (flags.b += 19) == -16 && flags.d++ == 0xFFFFF && !flags.d && flags.c && flags.a - 5 < 0);
    assert(ranges[0][3] == 7 && ranges[1][1] == 7 && ranges[1][2] == 1 && ranges[1][4] == 0);
    assert(sizeof text == 4 && exact[2] == 'c' && sizeof rows == 8 && rows[1][0] == 'c');
    assert(flexible.rest[1] == 6 && literal->y == 4 && ring.next->next == &ring && derived == 42 && tentative == 3);
    assert(((uintptr_t)&aligned & 7) == 0 && counter() == 10 && counter() == 11);

    struct point p = {1, 2}, q = p, r;
    r = q = add(p, (struct point){.y = 5});
    assert(p.y == 2 && q.y == 7 && r.y == 7 && add(p, add(p, p)).x == 3 && (p.x ? q : p).y == 7);
    struct line l = {p, .name = "l"}, m = l;
    assert(m.from.y == 2 && m.to.x == 0 && *m.name == 'l');
    struct tagged t = {.low = 1, 2}, u = {.pointer = middle}, copy = u;
    assert(t.high == 2 && *copy.pointer == 6);
    struct big big = {{[99] = 5}, middle}, other = big;
    assert(other.words[99] == 5 && other.words[50] == 0 && *other.last == 6);
    struct wire w = {1, middle, 0x7654321, 0x1ABC}, v = w;
    assert(*v.to == 6 && v.wide == 0x7654321 && v.rest == 0x1ABC && sizeof v == 6 + sizeof v.to);
    struct flags local = {.b = -1, .after = 1};
    char word[8] = "hi", sized[] = {1, 2, 3};
    assert(local.a == 0 && local.b == -1 && word[1] == 'i' && word[7] == 0 && sizeof sized == 3);
    struct line twice = {.from = p, .from = {.y = 1}};
    assert(twice.from.x == 0 && twice.from.y == 1);

    int x = 1, y = x + 1, *to = &x, empty = {0};
    *to += y;
    assert(x == 3 && !empty && *(int *)(uintptr_t)to == 3 && (void *)to != (void *)&y);
    int n = x, steps[] = {++y, ++y};
    assert(steps[0] + steps[1] == 7);
    int16_t grid[n][n + 1];
    n = 0;
    grid[2][3] = 9;
    assert(sizeof grid == 24 && (&grid[0][0])[11] == 9);
    assert(sizeof u"a\U0001F600" == 8 && u"a" "\u00e9"[1] == 0xE9 && U"\U0001F600"[0] == U'\U0001F600' && sizeof u'a' == 2);
    assert(sizeof("a" L"b") == 3 * sizeof(wchar_t) && sizeof(u8"\u00e9" "a") == 4 && ("\x1" u"2")[1] == '2');
    assert(_Alignof text[0] == 1 && __alignof__ *middle + 1 == _Alignof(int32_t) + 1);
    int of_any_length(int n, int rows[*][*]);
    __auto_type same = &p;
    __typeof__(*same) last = *same;
    assert(last.y == 2 && __func__[0] == 'm');
    return 0;
}
