/* setup.py puts this before every file for MSVC. Until Visual Studio 2022, /fp:precise let it fuse
 * a product with a sum, and no option turns that off alone. */
#pragma fp_contract(off)
