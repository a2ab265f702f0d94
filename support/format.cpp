// {fmt} is compiled in, once, because distributions ship it as a shared library only.
#include <fmt/format-inl.h>

#include <locale>

template auto fmt::detail::dragonbox::to_decimal(float) noexcept -> decimal_fp<float>;
template auto fmt::detail::dragonbox::to_decimal(double) noexcept -> decimal_fp<double>;
template auto fmt::detail::thousands_sep_impl<char>(locale_ref) -> thousands_sep_result<char>;
template auto fmt::detail::decimal_point_impl<char>(locale_ref) -> char;
template void fmt::detail::vformat_to<char>(buffer<char>&, string_view, format_args, locale_ref);
template fmt::detail::locale_ref::locale_ref(const std::locale&);
