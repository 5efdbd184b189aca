package target

import (
	"slices"
	"strings"

	"github.com/irqcheck/irqcheck/ir"
)

// unseen is the default of a setting whose model covers every value.
const unseen = -1

var (
	portHandlers = []string{"PendSV_Handler", "SysTick_Handler"}
	nvicCalls    = strings.Fields("NVIC_EnableIRQ NVIC_DisableIRQ NVIC_GetEnableIRQ NVIC_SetPriority NVIC_SetPendingIRQ NVIC_ClearPendingIRQ")
)

// Kernels lists the kernels that have a model. One that another may be built on comes first.
func Kernels() []*Kernel {
	return []*Kernel{freeRTOS(), {
		Name: "spaceos", Title: "SpaceOS", Policy: ir.FixedPriority, Inverted: true, Calls: `^OS[A-Z][a-z]`,
		Framework: Framework{Signs: []string{"OSTaskSpawn"}, Models: replacing("spaceos")},
	}, threadX(), zephyr(), rtThread(), microC3(), microC2(), cmsisRTOS2(), {
		Name: "pthreads", Title: "POSIX threads", Policy: ir.FreeThreads, Calls: `^(pthread|sem|thrd|mtx|cnd|tss)_|^call_once$`,
		Framework: Framework{
			Signs:  []string{"pthread_create", "thrd_create"},
			Models: []Model{{File: "posix_threads.c"}, {File: "posix_locks.c"}, {File: "posix_waits.c"}, {File: "posix_sleep.c"}},
		},
	}}
}

// Frameworks lists the libraries whose control of interrupts has a model.
func Frameworks() []Framework {
	return []Framework{{
		Signs: strings.Fields(`irq_set_exclusive_handler irq_add_shared_handler gpio_set_irq_enabled_with_callback gpio_set_irq_callback
			gpio_add_raw_irq_handler save_and_disable_interrupts spin_lock_blocking critical_section_enter_blocking multicore_launch_core1
			add_repeating_timer_ms add_repeating_timer_us add_alarm_in_ms add_alarm_in_us stdio_init_all uart_set_irq_enables`),
		// Its start-up code, timers and standard streams lean on the linker and on the boot ROM.
		Sources: `runtime(_init\w*)?|\w+_init_rom\w*|bootrom(_lock)?|boot_lock|newlib_interface|irq|time|critical_section|stdio(_\w+)?|stdlib|malloc|mutex`,
		Inside:  `Raspberry Pi \(Trading\)(?s:.*)include "(pico|hardware)/|runtime_init_per_core_install_stack_guard`,
		Models:  append(replacing("pico"), Model{File: "pico_runtime.c"}), Settings: settings("PICO_RP2350"), Needs: nvicCalls,
	}, {
		Signs: []string{"irq_restore", "cortexm_isr_end"}, Models: []Model{{File: "riot.c"}},
	}, {
		Signs: strings.Fields(`NRFX_CRITICAL_SECTION_ENTER NRFX_IRQ_ENABLE NRFX_IRQ_DISABLE CRITICAL_REGION_ENTER app_util_critical_region_enter
			sd_nvic_critical_region_enter sd_nvic_EnableIRQ`),
		Models: []Model{{File: "nrfx.c"}}, Needs: nvicCalls,
	}}
}

func replacing(names ...string) (models []Model) {
	for _, name := range names {
		models = append(models, Model{File: name + ".c", Replaces: true})
	}
	return models
}

// settings returns settings that are zero unless the program defines them.
func settings(names string, others ...Setting) []Setting {
	for name := range strings.FieldsSeq(names) {
		others = append(others, Setting{Name: name})
	}
	return others
}

func freeRTOS() *Kernel {
	k := &Kernel{
		Name: "freertos", Title: "FreeRTOS", Policy: ir.FixedPriority, Start: "vTaskStartScheduler", Handlers: portHandlers, Tick: "vApplicationTickHook",
		Section: Section{"taskENTER_CRITICAL", "taskENTER_CRITICAL();", "taskEXIT_CRITICAL();"},
		Calls: `^(v|x|e|u[xlc]|p[vcx])(Task|Queue|Semaphore|Timer|EventGroup|StreamBuffer|MessageBuffer|Port|CoRoutine)[A-Z]` +
			`|^(task|port)[A-Z]{2}|^os(Kernel|Thread|Delay|Mutex|Semaphore|Message|Mail|Signal|Timer|EventFlags|Pool|MemoryPool)`,
		Framework: Framework{
			Sources: `tasks|queue|timers|port|portasm|event_groups|stream_buffer|croutine|mpu_wrappers`,
			Inside: `pxCurrentTCB|prvCopyDataToQueue|prvTimerTask|xPortStartScheduler|prvTestWaitCondition|prvBytesInBuffer` +
				`|pxCurrentCoRoutine|xPortRaisePrivilege`,
		},
		Makers: map[string]Maker{"osMutexNew": {Mutex: true}, "osMessageQueueNew": {SizeArgument: 2}, "osSemaphoreNew": {}},
		Hooks:  []string{"vApplicationTickHook", "vApplicationIdleHook", "vApplicationDaemonTaskStartupHook"},
		Groups: map[string]string{
			"FROM_ISR": `FromISR$`, "THREAD_FLAGS": `^osThreadFlags`, "MUTEXES": `Create(Recursive)?Mutex|osMutexNew`,
			"QUEUES": `xQueue(Generic)?Create(Static)?$|Create(Binary|Counting)|os(Semaphore|MessageQueue)New`,
		},
	}
	k.Signs = strings.Fields(`xTaskCreate xTaskCreateStatic xTaskCreatePinnedToCore vTaskStartScheduler vTaskDelay
		vPortEnterCritical taskENTER_CRITICAL xQueueGenericSendFromISR xQueueGiveFromISR`)
	k.Models = append(replacing("freertos_tasks", "freertos_critical", "freertos_queues", "freertos_notify", "freertos_events",
		"freertos_timers", "freertos_streams"), Model{File: "cmsis_rtos2.c"})
	k.Settings = settings(SyscallPriority+" configUSE_16_BIT_TICKS tskKERNEL_VERSION_MINOR configNUMBER_OF_CORES configNUM_CORES",
		Setting{Name: Preemption, Default: unseen},
		Setting{Name: "configUSE_TICK_HOOK", Default: unseen},
		Setting{Name: "configUSE_IDLE_HOOK", Default: unseen},
		Setting{Name: "configUSE_DAEMON_TASK_STARTUP_HOOK", Default: unseen},
		Setting{Name: "configTIMER_TASK_PRIORITY", Default: unseen},
		Setting{Name: "configMAX_PRIORITIES", Default: 0xFFFF},
		Setting{Name: "configMAX_TASK_NAME_LEN", Default: 16},
		Setting{Name: "configTICK_TYPE_WIDTH_IN_BITS", Default: 1},
		Setting{Name: "configTASK_NOTIFICATION_ARRAY_ENTRIES", Default: 1},
		Setting{Name: "tskKERNEL_VERSION_MAJOR", Default: 11})
	for name, maker := range map[string]Maker{
		"xQueueCreateMutex": {Mutex: true}, "xSemaphoreCreateMutex": {Mutex: true}, "xSemaphoreCreateRecursiveMutex": {Mutex: true},
		"xQueueGenericCreate": {SizeArgument: 2}, "xQueueCreate": {SizeArgument: 2},
		"xQueueCreateCountingSemaphore": {}, "xSemaphoreCreateBinary": {}, "xSemaphoreCreateCounting": {},
	} {
		k.Makers[name], k.Makers[name+"Static"] = maker, maker
	}
	return k
}

// cmsisRTOS2 has the models of FreeRTOS, since a program may mix the calls of the two.
func cmsisRTOS2() *Kernel {
	k := freeRTOS()
	k.Name, k.Title, k.Start, k.Signs = "cmsis-rtos2", "CMSIS-RTOS2", "osKernelStart", []string{"osKernelStart", "osThreadNew"}
	k.Sources, k.Inside = `rtx_\w+|os_systick`, `osRtx|OS_Tick_Setup`
	return k
}

func threadX() *Kernel {
	return &Kernel{
		Name: "threadx", Title: "ThreadX", Policy: ir.FixedPriority, Inverted: true, Describable: true,
		Start: "tx_kernel_enter", Handlers: portHandlers, Tick: "_tx_timer_interrupt",
		Calls: `^_?tx[er]?_(thread|mutex|semaphore|queue|event_flags|block|byte|timer?|interrupt|initialize|kernel)_`,
		Stem:  "tx_", OtherStems: []string{"_tx_", "_txe_", "_txr_"}, Makers: map[string]Maker{"tx_queue_create": {SizeArgument: 3, InPlace: true}},
		Framework: Framework{
			Sources: `tx[er]?_\w+`,
			Inside:  `define TX_SOURCE_CODE`,
			Signs:   strings.Fields("tx_kernel_enter _tx_initialize_kernel_enter tx_thread_create _tx_thread_create _txe_thread_create _txr_thread_create"),
			Models:  replacing("threadx"),
			Settings: settings("TX_PORT_USE_BASEPRI TX_PORT_BASEPRI TX_INT_ENABLE TX_TIMER_PROCESS_IN_ISR TX_TIMER_THREAD_PRIORITY TX_THREAD_SMP_MAX_CORES",
				Setting{Name: "TX_INT_DISABLE", Default: 1}),
		},
	}
}

func zephyr() *Kernel {
	return &Kernel{
		Name: "zephyr", Title: "Zephyr", Policy: ir.FixedPriority, Inverted: true, Describable: true,
		Section: Section{"irq_lock", "unsigned {saved} = irq_lock();", "irq_unlock({saved});"},
		Start:   "z_cstart", Handlers: portHandlers, Tick: "sys_clock_isr", Measured: "k_mem_slab_free",
		Calls:  `^(z_impl_)?k_(thread|sched|sem|mutex|condvar|futex|msgq|queue|fifo|lifo|stack|mbox|pipe|event|poll|mem_slab|heap|timer|work)(_|$)`,
		Makers: map[string]Maker{"k_msgq_init": {SizeArgument: 3, InPlace: true}},
		Main:   func(settings map[string]int64) int64 { return settings["CONFIG_MAIN_THREAD_PRIORITY"] },
		Hooks:  []string{"NVIC_SetPriority", "__NVIC_SetPriority"},
		Framework: Framework{
			Sources: `sched|thread|init|idle|mutex|sem|condvar|futex|msg_q|queue|stack|mailbox|pipes?|events|poll|mem_slab|kheap|mempool|timer|timeout` +
				`|timeslicing|work|system_work_q|main_weak|irq_manage|swap|prep_c|cortex_m_systick`,
			Inside: `include <(ksched|kswap|kernel_internal|zephyr/drivers/timer/system_timer)\.h>|z_arm_irq_priority_set\(unsigned|k_work_q k_sys_work_q;`,
			Signs: strings.Fields(`k_thread_create k_sleep k_msleep k_sem_take k_sem_give k_mutex_lock k_msgq_get k_msgq_put k_work_submit
				k_work_schedule k_timer_start k_spin_lock arch_irq_lock irq_connect_dynamic IRQ_CONNECT IRQ_DIRECT_CONNECT`),
			Models: replacing("zephyr"), Needs: nvicCalls,
			Settings: settings("CONFIG_MAIN_THREAD_PRIORITY CONFIG_TIMESLICE_SIZE CONFIG_TIMESLICE_PRIORITY CONFIG_ZERO_LATENCY_IRQS CONFIG_SMP",
				Setting{Name: "CONFIG_SYSTEM_WORKQUEUE_PRIORITY", Default: -1}, Setting{Name: "CONFIG_ZERO_LATENCY_LEVELS", Default: 1}),
		},
	}
}

func rtThread() *Kernel {
	return &Kernel{
		Name: "rt-thread", Title: "RT-Thread", Policy: ir.FixedPriority, Inverted: true, Describable: true,
		Section: Section{"rt_hw_interrupt_disable", "long {saved} = rt_hw_interrupt_disable();", "rt_hw_interrupt_enable({saved});"},
		Start:   "rt_system_scheduler_start", Handlers: portHandlers, Tick: "rt_tick_increase",
		Calls: `^rt_(thread|sched|scheduler|mutex|sem|event|mb|mq|mp|timer|signal|spin)_`,
		Hooks: []string{"rt_hw_board_init"},
		Main: func(settings map[string]int64) int64 {
			if priority := settings["RT_MAIN_THREAD_PRIORITY"]; priority != unseen {
				return priority
			}
			return settings["RT_THREAD_PRIORITY_MAX"] / 3
		},
		Framework: Framework{
			Sources: `thread|scheduler(_\w+)?|ipc|timer|clock|idle|irq|components|mempool|signal|cpuport`,
			Inside: `rt_thread_init\(struct|rt_thread_priority_table|_ipc_object_init|rt_timer_check\(void|rt_tick_increase\(void|rt_thread_idle_init\(void` +
				`|rt_interrupt_nest\b|rt_components_board_init\(void|rt_mp_init\(struct|rt_signal_mask\(int|rt_hw_stack_init\(void`,
			Signs:  strings.Fields("rt_thread_create rt_thread_init rt_thread_mdelay rt_thread_delay rt_hw_interrupt_disable rt_sem_take rt_timer_start"),
			Models: replacing("rt_thread"),
			Settings: settings("RT_USING_SMP RT_VERSION_MAJOR RT_USING_TIMER_SOFT",
				Setting{Name: "RT_MAIN_THREAD_PRIORITY", Default: unseen}, Setting{Name: "RT_THREAD_PRIORITY_MAX", Default: 32},
				Setting{Name: "RT_TIMER_THREAD_PRIO", Default: 4}, Setting{Name: "RT_ETIMEOUT", Default: 2}, Setting{Name: "RT_EFULL", Default: 3}),
		},
	}
}

func microC(name, title string, hooks []string, own ...Setting) *Kernel {
	return &Kernel{
		Name: name, Title: title, Policy: ir.FixedPriority, Inverted: true, Describable: true,
		Start: "OSStart", Handlers: slices.Concat(portHandlers, []string{"OS_CPU_PendSVHandler", "OS_CPU_SysTickHandler"}), Tick: "OSTimeTick",
		Calls: `^OS(Task|Sched|Time|Mutex|Sem|Mbox|Q|Flag|Event|Pend|Mem|Tmr)[A-Z]`,
		Hooks: hooks,
		Framework: Framework{
			Sources: `os_(core|task|time|tick|prio|mutex|sem|mbox|q|msg|flag|pend_multi|mem|tmr|int|stat|var|dbg|cfg_app|cpu_c)|ucos_ii`,
			Inside:  `ucos_ii\.h|MICRIUM_SOURCE|OS_CPU_GLOBALS`,
			Signs:   []string{"OSTaskCreate"}, Models: replacing("ucos", name),
			Settings: settings("CPU_CFG_KA_IPL_BOUNDARY CPU_CFG_NVIC_PRIO_BITS", own...),
		},
	}
}

func microC2() *Kernel {
	k := microC("ucos2", "µC/OS-II", []string{"App_TimeTickHook", "App_TaskIdleHook"},
		Setting{Name: "OS_LOWEST_PRIO", Default: 254}, Setting{Name: "OS_TASK_TMR_PRIO", Default: unseen})
	k.Signs = append(k.Signs, "OSTaskCreateExt")
	return k
}

func microC3() *Kernel {
	k := microC("ucos3", "µC/OS-III", []string{"OS_AppTimeTickHookPtr", "OS_AppIdleTaskHookPtr"}, Setting{Name: "OS_CFG_TMR_TASK_PRIO", Default: unseen})
	k.Parameters, k.Measured = map[string]int{"OSTaskCreate": 13}, "OSTaskCreate"
	return k
}
