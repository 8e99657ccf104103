# Run as a script: writes the C file OUTPUT, which defines what assets.h declares.
function(embed name)
    set(bytes)
    foreach(file ${ARGN})
        file(READ ${CMAKE_CURRENT_LIST_DIR}/${file} hex HEX)
        string(REGEX REPLACE "(..)" "0x\\1," hex ${hex})
        string(APPEND bytes "${hex}\n")
    endforeach()
    set(source "${source}const unsigned char ${name}[] = {\n${bytes}0};\n" PARENT_SCOPE)
endfunction()

set(source "#include \"corpus/report/html/assets.h\"\n")
embed(page_markup page.html)
embed(page_style page.css)
embed(page_script dom.js tables.js corpus.js results.js words.js address.js filters.js commands.js
    bytes.js finding.js overview.js matrix.js plot.js farm.js features.js main.js)
file(WRITE ${OUTPUT} "${source}")
