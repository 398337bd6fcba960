#pragma once

/* From within a rank. Returns once all `ranks` have called it, without any traffic. It is apart from a Host's `meet`.
 */
void gate_pass(int ranks);
