/// Complex numbers for kernels, with every rounding written out.
#pragma once

#include <cmath>

#include "lockstep/exec/portable.hpp"

namespace lockstep::math {

using std::fma;

template <class T>
struct Complex {
  T re, im;
};

template <class T>
LOCKSTEP_HD Complex<T> conj(Complex<T> a) {
  return {a.re, -a.im};
}

template <class T>
LOCKSTEP_HD Complex<T> operator-(Complex<T> a) {
  return {-a.re, -a.im};
}

template <class T>
LOCKSTEP_HD Complex<T> operator+(Complex<T> a, Complex<T> b) {
  return {a.re + b.re, a.im + b.im};
}

template <class T>
LOCKSTEP_HD Complex<T> operator-(Complex<T> a, Complex<T> b) {
  return {a.re - b.re, a.im - b.im};
}

template <class T>
LOCKSTEP_HD Complex<T> times_i(Complex<T> a) {
  return {-a.im, a.re};
}

template <class T>
LOCKSTEP_HD Complex<T> operator*(T s, Complex<T> a) {
  return {s * a.re, s * a.im};
}

template <class T>
LOCKSTEP_HD Complex<T> operator*(Complex<T> a, Complex<T> b) {
  return {fma(a.re, b.re, -(a.im * b.im)), fma(a.re, b.im, a.im * b.re)};
}

/// a b + c.
template <class T>
LOCKSTEP_HD Complex<T> mul_add(Complex<T> a, Complex<T> b, Complex<T> c) {
  return {fma(a.re, b.re, fma(-a.im, b.im, c.re)), fma(a.re, b.im, fma(a.im, b.re, c.im))};
}

template <class T>
LOCKSTEP_HD Complex<T> mul_add(T s, Complex<T> b, Complex<T> c) {
  return {fma(s, b.re, c.re), fma(s, b.im, c.im)};
}

/// Re(a conj(b)) + c: the dot product of a and b as vectors in the plane, added to c.
template <class T>
LOCKSTEP_HD T re_dot_add(Complex<T> a, Complex<T> b, T c) {
  return fma(a.re, b.re, fma(a.im, b.im, c));
}

template <class T>
LOCKSTEP_HD T abs2(Complex<T> a) {
  return fma(a.re, a.re, a.im * a.im);
}

template <class T>
LOCKSTEP_HD Complex<T> operator/(Complex<T> a, Complex<T> b) {
  return (1 / abs2(b)) * (a * conj(b));
}

}  // namespace lockstep::math
