#include "probe.h"

static void urgent(int n) { OSTaskDelay(1); HIT(n); PROBE(2); }
static void lazy(void) { HIT(2); PROBE(1); /* want assertion */ OSSemGive(0); /* want unsupported */ }

int main(void)
{
    OSTaskSpawn(1, 6, 0, 256, urgent, 1);
    OSTaskSpawn(2, 9, 0, 256, lazy, 0);
}
