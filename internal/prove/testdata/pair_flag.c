//! isr = ["move"]
//= multi-variable: frozen is 1 at line 7
struct { int x, y; } volatile at;
volatile char frozen;

void move(void) {
	if (!frozen)
		at.x = at.y = 5;
}

int main(void) {
	frozen = 1;
	int x = at.x;
	EITHER(, frozen = 0;)
	return x + at.y;
}
