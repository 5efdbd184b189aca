//! isr = ["tick"]
//! atomic-bytes = 1
//= torn: between the pieces of the access at line 13: busy is 1 at line 6
volatile int limit;
volatile char busy;
int tick(void) { return busy ? 0 : limit; }

int rand(void);

int main(void) {
	int next = rand();
	EITHER(busy = 1;, )
	limit = next;
	EITHER(, busy = 1;)
	busy = 0;
}
