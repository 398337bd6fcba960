! Draws numbers while other ranks do the same, and takes a message from any of them. The last rank prints what it got.
program own_state
  implicit none
  include 'STEP.h'
  include 'mpif.h'
  integer :: length, rank, ranks, whole, note, request, failure, status(MPI_STATUS_SIZE)
  integer, allocatable :: seed(:)
  integer(8) :: timer
  real(8) :: first, more(3)
  real :: old
  character(8) :: argument
  call MPI_Init(failure)
  call STEP_INIT_FORTRAN_ORDER()
  call STEP_GET_RANK(rank)
  call STEP_GET_COMMSIZE(ranks)
  call STEP_TIMER_INIT(timer)
  call random_seed(size=length)
  allocate(seed(length))
  seed = 42 + rank
  call random_seed(put=seed)
  call srand(rank + 5)
  call STEP_BARRIER()
  call random_number(first)
  old = rand()
  call STEP_BARRIER()
  call random_number(more)
  whole = irand()
  call MPI_Irecv(note, 1, MPI_INTEGER, MPI_ANY_SOURCE, 1, MPI_COMM_WORLD, request, failure)
  call MPI_Send(rank, 1, MPI_INTEGER, mod(rank + 1, ranks), 1, MPI_COMM_WORLD, failure)
  call MPI_Wait(request, status, failure)
  call get_command_argument(1, argument)
  if (rank == ranks - 1) print '(3F9.6, I11, I2, 1X, A)', first, more(3), old, whole, note, trim(argument)
  call STEP_TIMER_DUMP(timer, 'fortran-times.', rank)
  call STEP_TIMER_FINALIZE(timer)
  call STEP_FINALIZE()
  call MPI_Finalize(failure)
end program own_state
