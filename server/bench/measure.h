/* Times one workload. Private to bench/. */
#pragma once

#include "bench/workloads.h"

/* Runs the workload for --warm-up, and then measures it for --duration. If the user interrupts
 * before that, the measurement gets no workload. */
bool measure_workload(Task *task, Bench *bench, const Workload *workload, Measurement *measurement);
