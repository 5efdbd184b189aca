//! isr = ["fill"]
//= access-order: line 6 and line 11
int rand(void);
volatile int samples[1000];

void fill(void) { samples[2] = 1; }

int main(void) {
	int sum = 0;
	for (int i = 0; i < 1000 && rand(); i++)
		sum += samples[i EITHER(, & 2)];
	return sum;
}
