//! isr = ["check:1:1"]
//= access-order: given the tests at line 8 and line 14; nothing that can interrupt main writes
int rand(void);
volatile int x;
volatile unsigned char a, b, limit;

void check(void) {
	if (a + b EITHER(<, >) limit)
		x = 1;
}

int main(void) {
	a = rand(), b = rand(), limit = rand();
	int sum = a + b > limit ? x : 0;
	return sum + x;
}
