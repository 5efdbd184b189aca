/* A handler counts the jobs that arrive, and the main loop counts them off. */
void disable_isr(int line);
void enable_isr(int line);
void run_job(void);

static volatile int pending;

void job_isr(void)
{
    pending++;
}

int main(void)
{
    for (;;) {
        if (pending > 0) {
            disable_isr(3);
            pending--;
            enable_isr(3);
            run_job();
        }
    }
}
