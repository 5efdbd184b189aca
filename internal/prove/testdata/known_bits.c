//! isr = ["tick"]
//= access-order: no values let the accesses at line 6, line 9 and line 10 meet on table[4]
volatile unsigned char table[16];
int rand(void);

void tick(void) { table[EITHER(4, 8)] = 1; }

int main(void) {
    int first = table[(rand() & 1) | (rand() & 1) << 3];
    return first + table[(rand() & 1) | (rand() & 1) << 3];
}
