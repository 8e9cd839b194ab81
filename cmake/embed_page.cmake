# Writes the page's files as {"path", "text"} pairs for a C++ list: cmake -DFOLDER=web -DFILES=... -DOUTPUT=FILE -P this
set(pairs "")
foreach(path ${FILES})
  file(READ ${FOLDER}/${path} text)
  string(APPEND pairs "{\"${path}\", R\"page(${text})page\"},\n")
endforeach()
file(WRITE ${OUTPUT} "${pairs}")
