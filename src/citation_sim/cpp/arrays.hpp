// NumPy arrays in and out of the binding.
#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>

#include <cmath>
#include <stdexcept>
#include <string>

namespace citation {

namespace py = pybind11;

template <typename Number>
using Array = py::array_t<Number, py::array::c_style | py::array::forcecast>;

inline std::string text_of(const py::handle& value) { return py::str(value).cast<std::string>(); }

// `value` as finite float64 of exactly this shape. Text, booleans and complex numbers are refused.
inline Array<double> finite_array(const py::handle& value, const char* name,
                                  std::initializer_list<py::ssize_t> shape) {
  const py::array given = py::array::ensure(value);
  const char kind = given ? given.dtype().kind() : 'O';
  if (kind != 'f' && kind != 'i' && kind != 'u') {
    throw std::invalid_argument(std::string(name) + " must be an array of real numbers, not " +
                                text_of(py::repr(value)).substr(0, 80));
  }
  if (!std::equal(shape.begin(), shape.end(), given.shape(), given.shape() + given.ndim())) {
    py::list wanted;
    for (py::ssize_t extent : shape) wanted.append(extent);
    throw std::invalid_argument(std::string(name) + " must have shape " + text_of(py::tuple(wanted)) +
                                ", not " + text_of(given.attr("shape")));
  }
  const Array<double> numbers = Array<double>::ensure(given);
  const double *first = numbers.data(), *last = first + numbers.size();
  const double* bad = std::find_if_not(first, last, [](double x) { return std::isfinite(x); });
  if (bad != last) {
    const py::ssize_t columns = *(shape.end() - 1), index = bad - first;
    const std::string row = shape.size() > 1 ? std::to_string(index / columns) + ", " : "";
    throw std::invalid_argument(std::string(name) + " must be finite, but " + name + "[" + row +
                                std::to_string(index % columns) + "] is " +
                                (std::isnan(*bad) ? "NaN" : "infinite"));
  }
  return numbers;
}

// NumPy is called directly, since pybind11's constructor spends as long again on its shape and strides.
inline Array<double> to_array(const double* values, Py_intptr_t count) {
  const auto& numpy = py::detail::npy_api::get();
  auto result = py::reinterpret_steal<Array<double>>(numpy.PyArray_NewFromDescr_(
      numpy.PyArray_Type_, py::dtype::of<double>().release().ptr(), 1, &count, nullptr, nullptr, 0, nullptr));
  if (!result) throw py::error_already_set();
  std::copy_n(values, count, result.mutable_data());
  return result;
}

}  // namespace citation
