! examples/plate.c by columns, with array syntax, intrinsics that the library runs, and a packed section.
program flow
  implicit none
  real(8), allocatable :: plate(:, :), next(:, :), sums(:)
  real(8) :: heat
  character(16) :: word
  integer :: n, steps, step, j

  call get_command_argument(1, word)
  read (word, *) n
  call get_command_argument(2, word)
  read (word, *) steps
  allocate (plate(n, n), next(n, n))
  plate = 0
  plate(:, 1) = 100

  do step = 1, steps
    !$omp parallel do private(sums)
    do j = 2, n - 1
      sums = matmul(plate(2:n-1, j-1:j+1:2), [1d0, 1d0])
      next(2:n-1, j) = (sums + plate(1:n-2, j) + plate(3:n, j)) / 4
    end do
    !$omp parallel do
    do j = 2, n - 1
      call copy(n - 2, reshape(next(2:n-1, j:j), [n - 2]), plate(2:n-1, j:j))
    end do
  end do

  heat = 0
  !$omp parallel do reduction(+:heat)
  do j = 2, n - 1
    heat = heat + sum(sum(plate(2:n-1, j:j), dim=1))
  end do
  print '(a, f0.2)', 'heat ', heat

contains
  subroutine copy(count, from, to)
    integer, intent(in) :: count
    real(8), intent(in) :: from(count)
    real(8), intent(out) :: to(count)
    to = from
  end subroutine
end program
