! Scatters the columns of a matrix by a permutation, so that the writes are interlaced, and sums them in a reduction.
program scatter
  implicit none
  include "STEP.h"
  integer, parameter :: rows = 3, columns = 10
  integer :: table(2, 2, STEP_MAX_NB_LOOPSLICES), ranks, rank, chunk, first, last, j
  integer :: moved(rows, columns)
  double precision :: total

  call STEP_INIT_FORTRAN_ORDER
  call STEP_GET_COMMSIZE(ranks)
  call STEP_GET_RANK(rank)
  moved = 0
  total = 0.5d0

  call STEP_CONSTRUCT_BEGIN(STEP_PARALLEL_DO)
  call STEP_INIT_ARRAYREGIONS(moved, STEP_INTEGER, 2, 1, rows, 1, columns)
  call STEP_COMPUTE_LOOPSLICES(1, columns, 1, ranks)
  call STEP_INITREDUCTION(total, STEP_SUM_REDUCE, STEP_DOUBLE_PRECISION)
  do chunk = 1, ranks
    table(:, 1, chunk) = [2, rows]
    table(:, 2, chunk) = [1, columns]
  end do
  call STEP_SET_INTERLACED_SENDREGIONS(moved, ranks, table)
  call STEP_GET_LOOPBOUNDS(rank, first, last)
  do j = first, last
    moved(2:rows, mod(3 * j, columns) + 1) = j
    total = total + j
  end do
  call STEP_REDUCTION(total)
  call STEP_ALLTOALL_FULL_INTERLACED(moved, STEP_NBLOCKING_ALG, STEP_TAG_DEFAULT)
  call STEP_FLUSH
  call STEP_CONSTRUCT_END(STEP_PARALLEL_DO)

  if (rank == ranks - 1) print '(10i3, f6.1)', moved(rows, :), total
  call STEP_FINALIZE
end program scatter
