# Prints a five-point matrix on a grid of `side` by `side` nodes in Matrix Market's format. Node k gets the number
# k * `stride` modulo their count, so a large stride that is prime to it scatters the neighbours.
function number(k) { return k * stride % (side * side) + 1 }
function entry(a, b, value) { print (a > b ? a : b), (a > b ? b : a), value }
BEGIN {
    print "%%MatrixMarket matrix coordinate real symmetric"
    print side * side, side * side, side * side + 2 * side * (side - 1)
    for (k = 0; k < side * side; k++) {
        entry(number(k), number(k), 5)
        if (k % side > 0) entry(number(k), number(k - 1), -1)
        if (k >= side) entry(number(k), number(k - side), -1)
    }
}
