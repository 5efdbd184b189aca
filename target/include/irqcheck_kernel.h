/* The tasks, mutexes, queues, flags and timers from which the model of each kernel is built.
 * Before it includes this file, a model defines those of the following that hold for its kernel.
 *
 *   MASK_LEVEL       its critical sections set BASEPRI to this, where there is one
 *   HANDS_OVER       what is given goes straight to a task that waits for it
 *   THRESHOLDS       a running task may be more urgent than one that becomes ready
 *   CARRIES_LOCKS    a task that blocks takes its mask and its lock of the scheduler along
 *   KEEPS_PRIORITY   an inherited priority lasts until the last mutex is given
 *   DEFERS_COMMANDS  a timer learns of a command only when the timer task runs
 *   COOPERATIVE      tasks are switched only where they block or yield
 *   WAKES_LATE       a task that a handler wakes may wait for the next tick
 *   TICK_LEVEL       the NVIC priority of SysTick, if not the lowest; below zero if the program sets it up
 *   BEGIN_TASK()     what a thread does before its function
 *   TASK_FIELDS      more fields of a task, which CLEAR_FIELDS(task) initialises */
#ifndef __IRQCHECK_KERNEL_H
#define __IRQCHECK_KERNEL_H
#include <irqcheck_mask.h>

#define save_and_mask __model_save_and_mask
#define enter_critical __model_enter_critical
#define leave_critical __model_leave_critical

#ifndef HANDS_OVER
#define HANDS_OVER 0
#endif
#ifndef TICK_LEVEL
#define TICK_LEVEL 0xFF
#endif
#ifndef BEGIN_TASK
#define BEGIN_TASK()
#endif
#ifndef TASK_FIELDS
#define TASK_FIELDS
#define CLEAR_FIELDS(task)
#endif

/* Leaves the rest of the program to be checked. */
#define NOT_MODELLED(what) if (__irq_input() & 1) __irq_unsupported(what)

/* ---- Tasks ---- */

#define SUSPENDED_BIT 1
#define DELETED_BIT 2
#define UNSTARTED_BIT 4
#define ROUSED 2 /* in an awaited byte: the wait is over, without success */

/* For the kernels in which a smaller priority is more urgent. The odd urgencies are for thresholds. */
#define URGENCY(priority) (u16)(0xFE00 - 2 * (priority))
#define PRIORITY(urgency) ((0xFE00 - (long)(urgency)) / 2)

/* IRQ_NO_WAIT for no ticks, IRQ_FOREVER for all ones, and else IRQ_TIMED. */
#define PATIENCE(wait) (((wait) != (__typeof__(wait))-1) + ((wait) == 0))

/* The first word of a control block of the program's points to the model's object. */
#define OBJECT(block) (*(void **)(block))

#define IN_TASK() if (!__irq_self()) __irq_assert(0, "a kernel call for tasks is not made in a handler")

struct flags { u32 bits; struct task *waiters; };

struct task {
    struct irq_task record;
    u16 ready, running; /* its own urgency as it waits to run, and once it runs */
    u8 mutexes;         /* how many it holds */
    u8 woken, mode;     /* these and the next three are for a wait for flags */
    u32 wanted, seen;
    struct task *next;
    void *arguments[3], *block;
    TASK_FIELDS
};

#define SELF ((struct task *)__irq_self())
#define SET_URGENCY(task, urgency) __irq_set_bits(task, 2, 0xFFFF, urgency)
#define SET_HELD(task, bit, value) __irq_set_bits(&((struct irq_task *)(task))->held, 1, bit, value)

/* Begins an atomic section, which launch ends. */
static inline void *new_task(size_t size, u16 ready, u16 running)
{
    __irq_atomic_begin();
    struct task *task = __irq_alloc(size);
    task->record.held = task->record.done = 0;
    task->next = 0;
#if THRESHOLDS || KEEPS_PRIORITY
    task->ready = ready;
    task->running = running;
    task->mutexes = 0;
#endif
    CLEAR_FIELDS(task);
    return task;
}

static inline void *launch(void *task, void *code, void *argument, u16 urgency)
{
    SET_URGENCY(task, urgency);
    __irq_spawn(code, argument, task);
    __irq_atomic_end();
    return task;
}

/* Lets go of what keeps other tasks out, before a wait. */
static inline void step_aside(void)
{
#if THRESHOLDS
    SET_URGENCY(SELF, SELF->ready);
#endif
#if CARRIES_LOCKS
    RESTORE(UNMASKED);
    BYTE(SUSPENDED) = 0;
#endif
}

static inline void take_urgency(void)
{
#if THRESHOLDS
    SET_URGENCY(SELF, SELF->running);
#endif
}

#if CARRIES_LOCKS
#define STEP_ASIDE(blocks) u8 mask = BYTE(MASK_BYTE), locks = BYTE(SUSPENDED); if (blocks) step_aside()
#define COME_BACK() (RESTORE(mask), BYTE(SUSPENDED) = locks, take_urgency())
#else
#define STEP_ASIDE(blocks) if (blocks) step_aside()
#define COME_BACK() take_urgency()
#endif

static inline void exit_task(void)
{
    __irq_atomic_begin();
    RESTORE(UNMASKED);
    BYTE(NESTING) = 0;
    __irq_set_bits((void *)SUSPENDED, 1, 0x7F, 0);
    __irq_atomic_end();
    __irq_exit(0);
}

/* The platform makes a copy of each function like this one for each constant that it is started with. */
static inline void run_task(void (*code)(void *, void *, void *))
{
    BEGIN_TASK();
    take_urgency();
    code(SELF->arguments[0], SELF->arguments[1], SELF->arguments[2]);
    step_aside();
}

/* Starts a task that keeps out all that are not more urgent than its threshold. */
static inline struct task *start_thread(void *block, void *code, void *first, void *second, void *third, u16 ready, u16 running, u8 held)
{
    struct task *task = new_task(sizeof *task, ready, running);
    task->arguments[0] = first;
    task->arguments[1] = second;
    task->arguments[2] = third;
    task->record.held = held;
    OBJECT(task->block = block) = task;
    return launch(task, run_task, code, ready);
}

static inline struct task *start_task(void *code, void *argument, u16 urgency)
{
    return launch(new_task(sizeof(struct task), urgency, urgency), code, argument, urgency);
}

static inline void set_priority(struct task *task, u16 ready, u16 running)
{
    __irq_atomic_begin();
    task->ready = ready;
    task->running = running;
    SET_URGENCY(task, task == SELF ? running : ready);
    __irq_atomic_end();
}

/* Makes a thread of the entry function. */
static inline void become_thread(void *block, u16 ready, u16 running)
{
    OBJECT(SELF->block = block) = SELF;
    set_priority(SELF, ready, running);
}

/* Adds to what holds a task back. A resume that comes before a task suspends itself is lost. */
static inline void hold(struct task *task, u8 bits, u8 value)
{
    __irq_atomic_begin();
    u8 own = task == SELF;
    if (own)
        __irq_sleep();
    STEP_ASIDE(own);
    SET_HELD(task, bits, value);
    __irq_atomic_end();
    if (own)
        COME_BACK();
}

static inline void suspend(struct task *task) { hold(task, SUSPENDED_BIT, 0xFF); }
static inline void resume(struct task *task) { SET_HELD(task, SUSPENDED_BIT, 0); }

static inline void delete_task(struct task *task)
{
    if (task == SELF)
        exit_task();
    SET_HELD(task, DELETED_BIT, 0xFF);
}

/* Bit 7 of SUSPENDED is set while a cooperative kernel does not switch. */
static inline u8 scheduler_locks(void) { return BYTE(SUSPENDED) & 0x7F; }
static inline void lock_scheduler(void) { BYTE(SUSPENDED)++; }

static inline void unlock_scheduler(void)
{
    u8 locks = BYTE(SUSPENDED);
    BYTE(SUSPENDED) = locks - ((locks & 0x7F) != 0);
}

/* The platform knows this function by its name. */
static inline void start_scheduler(void)
{
    __irq_atomic_begin();
#if defined __thumb__ && TICK_LEVEL >= 0
    BYTE(0xE000ED23) = TICK_LEVEL;
    BYTE(0xE000E010) = 7;
#endif
    OPEN_FLAG();
    RESTORE(UNMASKED);
    BYTE(STOPPED) = 0;
#if COOPERATIVE
    BYTE(SUSPENDED) = 0;
#endif
    __irq_atomic_end();
}

/* The entry function goes on as the idle task. */
static inline void idle(void)
{
    BLOCK(IRQ_PARKED);
    __irq_halt();
}

/* ---- Waiting ---- */

/* Set by a handler that wakes a task, until it asks for a switch. */
u8 __model_switch_overdue;

/* As __irq_wait. Only a task that was asleep can be woken late. */
static inline int sleep_on(const u8 *byte, int patience)
{
#if WAKES_LATE
    if (patience != IRQ_NO_WAIT) {
        __irq_atomic_begin();
        u8 sleeps = !*byte;
        __model_switch_overdue = 0;
        __irq_atomic_end();
        int met = __irq_wait(byte, patience);
        __model_switch_overdue &= sleeps;
        return met;
    }
#endif
    return __irq_wait(byte, patience);
}

/* As sleep_on. If the kernel hands over, waiting counts the tasks that have first claim on the
 * supply. One that comes later falls asleep for a while, so that a less urgent one can have its turn. */
static inline int await_turn(const u8 *byte, u8 *waiting, const unsigned *supply, int patience)
{
    if (patience != IRQ_NO_WAIT)
        IN_TASK();
#if HANDS_OVER
    if (patience == IRQ_NO_WAIT)
        return __irq_wait(byte, IRQ_NO_WAIT) && (!supply || *supply > *waiting || __irq_input() & 1);
    __irq_atomic_begin();
    u8 earlier = waiting ? *waiting : 0, blocks = supply ? *supply <= earlier : !*byte | (earlier != 0);
    if (waiting)
        *waiting = earlier + blocks;
    STEP_ASIDE(blocks);
    __irq_atomic_end();
    if (blocks && earlier)
        BLOCK(IRQ_TIMED);
    int met = __irq_wait(byte, patience);
    if (waiting)
        *waiting -= blocks;
    COME_BACK();
    return met;
#else
    return sleep_on(byte, patience);
#endif
}

static inline int await(const u8 *byte, int patience) { return await_turn(byte, 0, 0, patience); }

/* Ends the atomic section that a wait begins. */
static inline void finish(int patience)
{
#if WAKES_LATE
    u8 late = patience != IRQ_NO_WAIT && __model_switch_overdue;
    __irq_atomic_end();
    if (late)
        BLOCK(IRQ_TIMED);
#else
    __irq_atomic_end();
#endif
}

static inline void yield(void)
{
#if COOPERATIVE
    __irq_set_bits((void *)SUSPENDED, 1, 0x80, 0);
    __irq_set_bits((void *)SUSPENDED, 1, 0x80, 0x80);
#else
    STEP_ASIDE(1);
    COME_BACK();
#endif
}

/* Does not block if there is no time to wait. */
static inline void delay(int blocks)
{
    IN_TASK();
    STEP_ASIDE(1);
    BLOCK(IRQ_TIMED + !blocks);
    COME_BACK();
#if COOPERATIVE
    yield();
#endif
}

/* ---- Mutexes ---- */

struct mutex {
    struct irq_mutex lock;
    u8 waiting;
    u16 ceiling; /* if not zero, the urgency that a waiting task lends in place of its own */
};

static inline void *new_mutex(size_t size, u8 recursive, u8 inherits)
{
    struct mutex *m = __irq_alloc(size);
    __irq_set_bits(m, 8, -1, 0);
    m->lock.recursive = recursive;
    m->lock.inherits = inherits;
#if HANDS_OVER || KEEPS_PRIORITY
    m->waiting = m->ceiling = 0;
#endif
    return m;
}

/* The scheduler lends a waiting task's priority for as long as it waits, which is all there
 * is to inheritance unless the program can nest mutexes. */
static inline int take_mutex(struct mutex *m, int patience, int nests)
{
    IN_TASK();
    /* The read makes a handle that is null or deleted an invalid access. */
    u8 inherits = m->lock.inherits;
#if KEEPS_PRIORITY
    if (nests && inherits && patience != IRQ_NO_WAIT) {
        __irq_atomic_begin();
        struct irq_task *owner = m->lock.owner;
        u16 own = SELF->record.priority;
        if (owner && owner->priority < own)
            SET_URGENCY(owner, m->ceiling ? m->ceiling : own);
        __irq_atomic_end();
    }
#endif
#if HANDS_OVER
    __irq_atomic_begin();
    u8 earlier = m->waiting, blocks = (m->lock.owner != __irq_self()) & (m->lock.owner || earlier);
    m->waiting = earlier + blocks;
    STEP_ASIDE(blocks && patience != IRQ_NO_WAIT);
    __irq_atomic_end();
    if (blocks && earlier && patience != IRQ_NO_WAIT)
        BLOCK(IRQ_TIMED);
#endif
    int taken = __irq_lock(m, patience, 0);
#if HANDS_OVER
    __irq_atomic_begin();
    m->waiting -= blocks;
    COME_BACK();
    __irq_atomic_end();
#endif
#if KEEPS_PRIORITY
    if (nests) {
        __irq_atomic_begin();
        struct task *owner = (void *)m->lock.owner;
        SELF->mutexes += taken;
        if (patience == IRQ_TIMED && owner && owner != SELF && owner->mutexes == 1 && !m->ceiling)
            SET_URGENCY(owner, owner->ready);
        __irq_atomic_end();
    }
#endif
    return taken;
}

static inline int give_mutex(struct mutex *m, int nests)
{
    IN_TASK();
#if KEEPS_PRIORITY
    if (nests) {
        __irq_atomic_begin();
        int given = __irq_unlock(m);
        if (given && !--SELF->mutexes)
            SET_URGENCY(SELF, SELF->ready);
        __irq_atomic_end();
        return given;
    }
#endif
    return __irq_unlock(m);
}

/* ---- Queues, and semaphores, which are queues of nothing ---- */

enum { TO_BACK, TO_FRONT, OVERWRITE };

struct queue {
    struct mutex mutex; /* for a kernel whose mutexes are queues */
    u8 filled, room;    /* whether something can be taken, and put */
    u8 takers, givers;  /* how many wait to */
    unsigned count, length, size, head, tail;
    u8 items[];
};

/* Where a handle can hold only one kind of object, the call gets one more argument that says which. */
#define KNOWN u32 known
#define SOLE_MUTEX 1
#define KNOWN_MUTEX 2
#define KNOWN_SIZE(q, unit) (known ? (known - 3) * (unit) : ((struct queue *)(q))->size)

/* Copies words while it can, unless pointers may lie across them. */
#define COPY(to, to_qualifier, from, from_qualifier, size) do {                         \
    size_t i = 0;                                                                       \
    for (; sizeof(void *) == 4 && i + 4 <= size; i += 4)                                \
        *(to_qualifier u32 *)(to + i) = *(from_qualifier u32 *)(from + i);              \
    for (; i < size; i++)                                                               \
        *(to_qualifier u8 *)(to + i) = *(from_qualifier u8 *)(from + i);                \
} while (0)

/* An item that is handed over takes no room. */
static inline void set_count(struct queue *q, unsigned count)
{
    q->count = count;
    q->filled = count != 0;
    q->room = (count < q->length) | (HANDS_OVER && (count == q->length) & (q->takers != 0));
}

static inline struct queue *new_queue(unsigned length, unsigned size, unsigned count)
{
    struct queue *q = __irq_alloc(sizeof *q + (size_t)(length + HANDS_OVER) * size);
    __irq_atomic_begin();
    q->mutex.lock.inherits = 0;
#if HANDS_OVER
    q->takers = q->givers = 0;
#endif
    q->length = length;
    q->size = size;
    q->head = q->tail = 0;
    set_count(q, count);
    __irq_atomic_end();
    return q;
}

static inline struct queue *new_semaphore(unsigned most, unsigned count) { return new_queue(most, 0, count); }

static inline void reset_queue(struct queue *q, unsigned count)
{
    __irq_atomic_begin();
    q->head = q->tail = 0;
    set_count(q, count);
    __irq_atomic_end();
}

/* Only the index varies here, so the checker can list the values that the result may have. */
static inline unsigned advance(struct queue *q, unsigned index, unsigned distance)
{
    return (index + distance) % (q->length + HANDS_OVER);
}

/* Copies size bytes of an item, if there is one, to a slot. Slots lie stride bytes apart. */
static inline int send_part(struct queue *q, const u8 *item, size_t size, size_t stride, int patience, int position)
{
    int sent = await_turn(&q->room, &q->givers, 0, position == OVERWRITE ? IRQ_NO_WAIT : patience);
    if (sent || position == OVERWRITE) {
        unsigned index = 0;
        if (item && position == TO_FRONT)
            index = q->head = advance(q, q->head, q->length + HANDS_OVER - 1);
        else if (item && position == TO_BACK)
            q->tail = advance(q, index = q->tail, 1);
        if (item)
            COPY(q->items + index * stride, , item, volatile, size);
        set_count(q, position == OVERWRITE ? 1 : q->count + 1);
        sent = 1;
    }
    finish(patience);
    return sent;
}

static inline int receive_part(struct queue *q, u8 *item, size_t size, size_t stride, int patience, int removes)
{
    int received = await_turn(&q->filled, &q->takers, &q->count, patience);
    if (received && item) {
        u8 *slot = q->items + q->head * stride;
        COPY(item, volatile, slot, , size);
        if (removes)
            q->head = advance(q, q->head, 1);
    }
    if (received && removes)
        set_count(q, q->count - 1);
    finish(patience);
    return received;
}

static inline int enqueue(void *q, const void *item, size_t size, int patience, int position) { return send_part(q, item, size, size, patience, position); }
static inline int dequeue(void *q, void *item, size_t size, int patience) { return receive_part(q, item, size, size, patience, 1); }
static inline int give(void *semaphore) { return enqueue(semaphore, 0, 0, IRQ_NO_WAIT, TO_BACK); }
static inline int take(void *semaphore, int patience) { return dequeue(semaphore, 0, 0, patience); }
static inline unsigned count_of(struct queue *q) { return q->count; }

static inline unsigned room_of(struct queue *q)
{
    unsigned count = q->count;
    return count < q->length ? q->length - count : 0;
}

/* A pool counts its free blocks. Each block is a new object, with the pool's address ahead of it. */
static inline struct queue *new_pool(unsigned blocks, unsigned size)
{
    struct queue *pool = new_semaphore(blocks, blocks);
    pool->size = size;
    return pool;
}

static inline void *take_block(struct queue *pool, int patience)
{
    if (!take(pool, patience))
        return 0;
    u8 *block = __irq_alloc(8 + pool->size);
    OBJECT(block) = pool;
    return block + 8;
}

static inline void give_block(u8 *block)
{
    void *pool = OBJECT(block - 8);
    __irq_free(block - 8);
    give(pool);
}

/* ---- Flags ---- */

enum { ALL = 1, CONSUMES = 2 };

#define SATISFIES(bits, wanted, mode) ((mode) & ALL ? ((bits) & (wanted)) == (wanted) : ((bits) & (wanted)) != 0)

static inline struct flags *new_flags(u32 bits)
{
    struct flags *group = __irq_alloc(sizeof *group);
    group->bits = bits;
    group->waiters = 0;
    return group;
}

/* Returns the bits as they were when the wait ended, which SATISFIES tells from a time-out. */
static inline u32 await_flags(struct flags *group, u32 wanted, u8 mode, int patience)
{
    struct task *self = SELF;
    __irq_atomic_begin();
    u32 bits = group->bits;
    if (patience != IRQ_NO_WAIT && !SATISFIES(bits, wanted, mode)) {
        IN_TASK();
        self->wanted = wanted;
        self->mode = mode;
        self->woken = 0;
        self->next = group->waiters;
        group->waiters = self;
        __irq_atomic_end();
        await(&self->woken, patience);
        struct task **link = &group->waiters;
        for (struct task *t; (t = *link) && t != self;)
            link = &t->next;
        *link = self->next;
        if (self->woken & 1) {
            bits = self->seen;
            finish(patience);
            return bits;
        }
        bits = group->bits;
    }
    if (mode & CONSUMES && SATISFIES(bits, wanted, mode))
        group->bits = bits & ~wanted;
    __irq_atomic_end();
    return bits;
}

/* Keeps some bits and sets others. Returns what is left once the tasks that this wakes have consumed theirs. */
static inline u32 set_flags(struct flags *group, u32 keep, u32 set)
{
    __irq_atomic_begin();
    u32 bits = group->bits & keep | set, left = bits;
    for (struct task *t = group->waiters; t; t = t->next) {
        if (!t->woken && SATISFIES(bits, t->wanted, t->mode)) {
            t->woken = 1;
            t->seen = bits;
            if (t->mode & CONSUMES)
                left &= ~t->wanted;
        }
    }
    group->bits = left;
    __irq_atomic_end();
    return left;
}

/* Returns the bits as they were. */
static inline u32 clear_flags(struct flags *group, u32 clear)
{
    __irq_atomic_begin();
    u32 bits = group->bits;
    group->bits = bits & ~clear;
    __irq_atomic_end();
    return bits;
}

/* ---- Timers and deferred calls ---- */

/* A task of the kernel that runs callbacks. Here each callback is a task, so that it is a context
 * of its own, and the mutex keeps them apart. */
struct server {
    struct irq_mutex busy;
    struct job *last; /* of those that wait for their turn */
};

enum { RESTART = 1, STOP };

struct job {
    struct task task;
    struct server *server;
    struct job *next;
    void (*code)(void *, void *); /* of a timer that runs in the tick's handler */
    u8 active;  /* it is to be called */
    u8 repeats; /* a timer is periodic; a job may be submitted again */
    u8 command; /* what a timer has not yet learnt */
    u8 queued, first, idle;
    void *data;
};

struct server __model_timer_server;

static inline struct job *new_job(void *runner, void *code, void *first, void *second, u8 repeats, u16 ready, u16 running)
{
    struct job *job = new_task(sizeof *job, ready, running);
    job->server = &__model_timer_server;
    job->task.arguments[0] = first;
    job->task.arguments[1] = second;
    job->active = job->command = job->queued = job->first = 0;
    job->repeats = repeats;
    job->idle = 1;
    return launch(job, runner, code, ready);
}

/* Ends the atomic section in which the job's fate was settled. */
static inline void serve(struct job *self, void (*code)(void *, void *), u8 runs)
{
    struct server *server = self->server;
    self->idle = !runs;
    take_urgency();
    __irq_atomic_end();
    if (runs)
        code(self->task.arguments[0], self->task.arguments[1]);
    self->idle = 1;
    __irq_unlock(server);
    step_aside();
}

/* A timer that is stopped or started anew may have expired before it learns of that. */
static inline void run_timer(void *code)
{
    for (struct job *self = __irq_self();;) {
        __irq_wait(&self->active, IRQ_PARKED);
        self->first = 1;
        __irq_atomic_end();
        __irq_wait(&self->command, IRQ_TIMED);
        __irq_atomic_end();
        __irq_lock(self->server, IRQ_PARKED, 0);
        __irq_atomic_begin();
        u8 expires = self->active;
        self->first = self->active = expires & self->repeats;
#if DEFERS_COMMANDS
        if (self->command) {
            expires = __irq_input() & 1;
            self->first = self->active = self->command == RESTART;
            self->command = 0;
        }
#endif
        serve(self, code, expires);
    }
}

static inline void start_timer(struct job *timer)
{
    __irq_atomic_begin();
#if DEFERS_COMMANDS
    timer->command = timer->active * RESTART;
#endif
    timer->active = 1;
    __irq_atomic_end();
}

/* Returns whether it was active. */
static inline u8 stop_timer(struct job *timer)
{
    __irq_atomic_begin();
    u8 active = timer->active;
#if DEFERS_COMMANDS
    timer->command = active * STOP;
#else
    timer->active = 0;
#endif
    __irq_atomic_end();
    return active;
}

/* Jobs run in the order in which they were submitted. */
static inline void run_job(void *code)
{
    struct job *self = __irq_self();
    do {
        __irq_wait(&self->first, IRQ_PARKED);
        __irq_atomic_end();
        __irq_lock(self->server, IRQ_PARKED, 0);
        __irq_atomic_begin();
        if (self->next)
            self->next->first = 1;
        else
            self->server->last = 0;
        u8 runs = self->active;
        self->active = self->queued = self->first = 0;
        serve(self, code, runs);
    } while (self->repeats);
}

/* Returns whether the job was not waiting already. */
static inline u8 submit(struct job *job)
{
    __irq_atomic_begin();
    u8 fresh = !job->active;
    job->active = 1;
    if (!job->queued) {
        struct job *last = job->server->last;
        job->queued = 1;
        job->next = 0;
        job->first = !last;
        if (last)
            last->next = job;
        job->server->last = job;
    }
    __irq_atomic_end();
    return fresh;
}

/* The timers whose callbacks run in the tick's handler. */
static struct job *alarms;

static inline struct job *new_alarm(void *code, void *argument, u8 repeats)
{
    struct job *timer = __irq_alloc(sizeof *timer);
    __irq_atomic_begin();
    timer->code = code;
    timer->task.arguments[0] = argument;
    timer->active = 0;
    timer->repeats = repeats;
    timer->next = alarms;
    alarms = timer;
    __irq_atomic_end();
    return timer;
}

/* Any of the active timers may expire in a tick. */
#define RING_ALARMS(expired)                                        \
    for (struct job *timer = alarms; timer; timer = timer->next) {  \
        if (timer->active && __irq_input() & 1) {                   \
            timer->active = timer->repeats;                         \
            expired;                                                \
            if (timer->code)                                        \
                timer->code(timer->task.arguments[0], 0);           \
        }                                                           \
    }

#endif
