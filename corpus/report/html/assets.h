// The page's fixed parts, which embed.cmake makes from the files beside this one.
#pragma once

extern const unsigned char page_markup[], page_style[], page_script[];
