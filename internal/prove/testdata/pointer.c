//! isr = ["sample"]
//= access-order: a pointer to second
volatile int first, second, *volatile filling = &first;

void sample(void) { *filling = 1; }

int main(void) {
	EITHER(filling = &second;, )
	int sum = first;
	sum += first;
	EITHER(, filling = &second;)
	return sum;
}
