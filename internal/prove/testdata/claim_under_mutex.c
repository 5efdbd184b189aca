//! rtos = "pthreads"
//= data-race: the writes of taken
#include <pthread.h>
pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
int taken, owner;

void *claim(void *unused) {
	EITHER(pthread_mutex_lock(&lock);, )
	int mine = !taken;
	taken = 1;
	EITHER(pthread_mutex_unlock(&lock);, )
	if (mine)
		owner = 1;
	return 0;
}

int main(void) {
	pthread_t one, two;
	pthread_create(&one, 0, claim, 0);
	pthread_create(&two, 0, claim, 0);
	pthread_exit(0);
}
