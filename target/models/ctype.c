/* <ctype.h> in the C locale. */
#define BETWEEN(c, first, last) ((unsigned)(c) - (first) <= (last) - (first))

int isdigit(int c) { return BETWEEN(c, '0', '9'); }
int islower(int c) { return BETWEEN(c, 'a', 'z'); }
int isupper(int c) { return BETWEEN(c, 'A', 'Z'); }
int isalpha(int c) { return islower(c | 0x20); }
int isalnum(int c) { return isalpha(c) | isdigit(c); }
int isxdigit(int c) { return isdigit(c) | BETWEEN(c | 0x20, 'a', 'f'); }
int isspace(int c) { return (c == ' ') | BETWEEN(c, '\t', '\r'); }
int isprint(int c) { return BETWEEN(c, ' ', '~'); }
int tolower(int c) { return c + 0x20 * isupper(c); }
int toupper(int c) { return c - 0x20 * islower(c); }
