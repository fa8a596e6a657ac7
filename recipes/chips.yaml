# The chips behind the targets: code names, PCI device IDs (vendor 1002), and the names that they are sold under.
# graphics_ip is the kernel's own numbering, which looks like a value of HSA_OVERRIDE_GFX_VERSION and is not one.
# A chip whose target is not in targets.yaml is recognised, but nothing is built for it.
# A name that several targets share is refused as ambiguous.
# `reported` is what the virtual GPU says of itself as that target: see docs/virtual-gpu.md. The revision, firmware, engines, cache
# and clock are from owners' rocminfo logs, and the family, svm, gws and xnack from Linux's source. address_config is only plausible.
format: 1
chips:
  - name: Tahiti
    target: gfx600
    pci_ids: [6798, 679a]
    sold_as: [HD 7950, HD 7970, R9 280, R9 280X]
    also_sold_as: [FirePro W8000, FirePro W9000]
  - name: Pitcairn
    target: gfx601
    aliases: [Curacao, Trinidad]
    pci_ids: [6808, 6809, 6810, 6811, 6818, 6819]
    sold_as: [HD 7850, HD 7870, R9 270, R9 270X, R7 370]
    also_sold_as: [R7 265, R9 370, R9 370X, FirePro W5000, FirePro W7000]
  - name: Cape Verde
    target: gfx601
    pci_ids: [6828, 682c, 683d, 683f]
    sold_as: [HD 7750, HD 7770, R7 250X]
    also_sold_as: [FirePro W600, FirePro W4100]
  - name: Oland
    target: gfx602
    pci_ids: [6608, 6610, 6611, 6613, 6617]
    sold_as: [R7 240, R5 430]
    also_sold_as: [HD 8570, HD 8670, R7 340, FirePro W2100]
  - name: Hawaii GL
    target: gfx701
    pci_ids: [67a0, 67a1]
    sold_as: [FirePro W8100, FirePro W9100, FirePro S9150, FirePro S9170]
    also_sold_as: [FirePro S9100]
  - name: Hawaii
    target: gfx702
    aliases: [Grenada, Vesuvius]
    pci_ids: [67b0, 67b1, 67b9]
    sold_as: [R9 290, R9 290X, R9 390, R9 390X]
    also_sold_as: [R9 295X2]
  - name: Bonaire
    target: gfx704
    aliases: [Tobago, Saturn]
    pci_ids: [6640, 6649, 6658, 665c, 665d, 665f]
    sold_as: [HD 7790, R7 260, R7 260X, R7 360]
    also_sold_as: [FirePro W5100, FirePro M6100]
  - name: Carrizo
    target: gfx801
    integrated: true
    aliases: [Wani]
    pci_ids: [9874]
  - name: Tonga
    target: gfx802
    aliases: [Amethyst]
    pci_ids: [6920, 6921, 6929, 692b, 692f, 6930, 6938, 6939]
    sold_as: [R9 285, R9 380, R9 380X]
    also_sold_as: [R9 M295X, R9 M390X, R9 M395, R9 M395X, FirePro W7100, FirePro S7100X, FirePro S7150, FirePro S7150 x2]
  - name: Topaz
    target: gfx802
    aliases: [Iceland]
    pci_ids: [6900, 6901]
    sold_as: [R7 M440, R7 M445]
  - name: Fiji
    target: gfx803
    pci_ids: [7300]
    sold_as: [R9 Fury, R9 Fury X, R9 Nano, Instinct MI8, FirePro S9300 x2]
    also_sold_as: [Radeon Pro Duo]
  - name: Polaris 10
    target: gfx803
    aliases: [Ellesmere, Polaris, Polaris 20, Polaris 30]
    pci_ids: [67c0, 67c2, 67c4, 67c7, 67d0, 67df, 6fdf]
    sold_as: [RX 470, RX 480, RX 570, RX 580, RX 590]
    also_sold_as: [RX 570X, RX 580X, RX 580 2048SP, RX 590 GME, Instinct MI6, Radeon Pro WX 5100, Radeon Pro WX 7100,
      E9390, E9550, E9560, E9565, P30PH, Radeon Pro V7300X, Radeon Pro V7350x2, Radeon Pro 580X]
    reported: {pci_id: "67df", family: 130, revision: 1, firmware: 730, sdma_firmware: 58, l2_kib: 2048, mhz: 1244,
      shader_engines: 4, arrays: 1, waves_per_simd: 10, address_config: 0x22011003, svm: false, gws: false}
  - name: Polaris 11
    target: gfx803
    aliases: [Baffin, Polaris 21]
    pci_ids: [67e0, 67e3, 67e8, 67eb, 67ef, 67ff]
    sold_as: [RX 460, RX 560]
    also_sold_as: [RX 560X, RX 560D, Radeon Pro WX 4100, E9260, Radeon Pro V5300X, Radeon Pro 465, Radeon Pro 450, Radeon Pro 455,
      Radeon Pro 555, Radeon Pro 555X, Radeon Pro WX 4130, Radeon Pro WX 4150, Radeon Pro WX 4170]
  - name: Polaris 12
    target: gfx803
    aliases: [Lexa]
    pci_ids: [6980, 6981, 6985, 6986, 6987, 6995, 6997, 699f]
    sold_as: [RX 540, RX 550]
    also_sold_as: [RX 550X, RX 640, Radeon Pro WX 2100, Radeon Pro WX 3100, Radeon Pro WX 3200, RX 540X, E9170, E9171,
      Radeon 630]
  - name: Vega M
    target: gfx803
    aliases: [Polaris 22]
    pci_ids: [694c, 694e, 694f]
    sold_as: [RX Vega M GH, RX Vega M GL]
    also_sold_as: [Radeon Pro WX Vega M GL]
  - name: Stoney
    target: gfx810
    integrated: true
    aliases: [Stoney Ridge]
    pci_ids: ["98e4"]
  - name: Vega 10
    target: gfx900
    graphics_ip: [9.0.1]
    pci_ids: [6860, 6861, 6862, 6863, 6864, 6867, 6868, 6869, 686b, 686c, 687f]
    sold_as: [RX Vega 56, RX Vega 64, Instinct MI25]
    also_sold_as: [Vega Frontier Edition, Vega FE, Radeon Pro WX 8200, Radeon Pro WX 9100, Radeon Pro V340,
      Radeon Pro V340L, Radeon Pro V320, Radeon Pro SSG, Instinct MI25x2, Radeon Pro WX 8100, Radeon Pro Vega 48,
      Radeon Pro Vega 64X]
    reported: {pci_id: "687f", family: 141, revision: 1, firmware: 472, sdma_firmware: 434, l2_kib: 4096, mhz: 1590,
      shader_engines: 4, arrays: 1, waves_per_simd: 10, address_config: 0x2a114042}
  - name: Raven
    target: gfx902
    integrated: true
    aliases: [Raven Ridge, Picasso, Raven 2]
    graphics_ip: [9.1.0, 9.2.2]
    pci_ids: [15d8, 15dd]
    sold_as: [Vega 3, Vega 6, Vega 8, Vega 11]
    also_sold_as: [Vega 10 Graphics]
    ryzen: '[23][2-8][05]0(ge?|u|h)'
    # Its revision, firmware and cache are Renoir's.
    reported: {pci_id: "15dd", family: 142, revision: 0, firmware: 469, sdma_firmware: 40, l2_kib: 1024, mhz: 1100,
      shader_engines: 1, arrays: 1, waves_per_simd: 10, address_config: 0x2a114042, xnack: true}
  - name: Vega 12
    target: gfx904
    pci_ids: [69af]
    sold_as: [Radeon Pro Vega 16, Radeon Pro Vega 20]
  - name: Vega 20
    target: gfx906
    graphics_ip: [9.4.0]
    pci_ids: [66a0, 66a1, 66a3, 66a7, 66af]
    sold_as: [Radeon VII, Radeon Pro VII, Instinct MI50, Instinct MI60]
    also_sold_as: [Radeon 7, Radeon Pro V420, Radeon Pro Vega II, Radeon Pro Vega II Duo]
    reported: {pci_id: "66af", family: 141, revision: 1, firmware: 471, sdma_firmware: 145, l2_kib: 8192, mhz: 1801,
      shader_engines: 4, arrays: 1, waves_per_simd: 10, address_config: 0x2a114042}
  - name: Arcturus
    target: gfx908
    graphics_ip: [9.4.1]
    pci_ids: [738c, 738e]
    sold_as: [Instinct MI100]
    reported: {pci_id: "738c", family: 141, revision: 2, firmware: 71, sdma_firmware: 18, l2_kib: 8192, mhz: 1502,
      shader_engines: 8, arrays: 1, waves_per_simd: 10, address_config: 0x2a114042}
  - name: Aldebaran
    target: gfx90a
    graphics_ip: [9.4.2]
    pci_ids: [7408, 740c, 740f]
    sold_as: [Instinct MI210, Instinct MI250, Instinct MI250X]
    also_sold_as: [Instinct MI200]
    reported: {pci_id: "740f", family: 141, revision: 1, firmware: 100, sdma_firmware: 9, l2_kib: 8192, mhz: 1700,
      shader_engines: 8, arrays: 1, waves_per_simd: 8, address_config: 0x2a114042}
  - name: Renoir
    target: gfx90c
    integrated: true
    aliases: [Lucienne, Cezanne, Barcelo, Green Sardine]
    graphics_ip: [9.3.0]
    pci_ids: [15e7, 1636, 1638, 164c]
    sold_as: [Vega 6, Vega 7, Vega 8]
    ryzen: '[45][3-9]\d[05](g[et]?|u|h[sx]?)|7[3-7]30u'
    reported: {pci_id: "1636", family: 142, revision: 0, firmware: 469, sdma_firmware: 40, l2_kib: 1024, mhz: 1400,
      shader_engines: 1, arrays: 1, waves_per_simd: 10, address_config: 0x2a114042, xnack: true}
  - name: Aqua Vanjaram
    target: gfx942
    graphics_ip: [9.4.3]
    pci_ids: [74a0, 74a1, 74a2, 74a5, 74a8, 74a9, 74b5]
    sold_as: [Instinct MI300A, Instinct MI300X, Instinct MI308X, Instinct MI325X]
    also_sold_as: [Instinct MI300]
    reported: {pci_id: "74a1", family: 141, revision: 1, firmware: 166, sdma_firmware: 22, l2_kib: 4096, mhz: 2100,
      shader_engines: 32, arrays: 1, waves_per_simd: 8, address_config: 0x2a114042, dies: 8}
  - name: MI350
    target: gfx950
    graphics_ip: [9.5.0]
    pci_ids: [75a0, 75a3, 75b0, 75b3]
    sold_as: [Instinct MI350X, Instinct MI355X]
    # Its firmware is the MI300X's.
    reported: {pci_id: "75a0", family: 141, revision: 0, firmware: 166, sdma_firmware: 22, l2_kib: 4096, mhz: 2200,
      shader_engines: 32, arrays: 1, waves_per_simd: 8, address_config: 0x2a114042, dies: 8}
  - name: Navi 10
    target: gfx1010
    graphics_ip: [10.1.10]
    pci_ids: [7310, 7312, 7319, 731b, 731e, 731f]
    sold_as: [RX 5600 XT, RX 5700, RX 5700 XT]
    also_sold_as: [RX 5600, RX 5600M, RX 5700M, Radeon Pro W5700, RX 5700B, RX 5700XTB, Radeon Pro W5700X]
    reported: {pci_id: "731f", family: 143, revision: 2, firmware: 156, sdma_firmware: 35, l2_kib: 4096, mhz: 2100,
      shader_engines: 2, arrays: 2, waves_per_simd: 20, address_config: 0x444, gws: false}
  - name: Navi 12
    target: gfx1011
    graphics_ip: [10.1.2]
    pci_ids: [7360, 7362]
    sold_as: [Radeon Pro V520]
    also_sold_as: [Radeon Pro 5600M, Radeon Pro V540, BC-160]
  - name: Navi 14
    target: gfx1012
    graphics_ip: [10.1.1]
    pci_ids: [7340, 7341, 7347, 734f]
    sold_as: [RX 5500, RX 5500 XT, Radeon Pro W5500]
    also_sold_as: [RX 5300, RX 5300M, RX 5500M, RX 5500XTB, Radeon Pro W5500M, Radeon Pro W5300M, Radeon Pro W5500X]
  - name: Cyan Skillfish
    target: gfx1013
    integrated: true
    pci_ids: [13fe]
    sold_as: [BC-250]
    # Only its firmware and cache were seen.
    reported: {pci_id: "13fe", family: 143, revision: 0, firmware: 144, sdma_firmware: 44, l2_kib: 4096, mhz: 1500,
      shader_engines: 2, arrays: 2, waves_per_simd: 20, address_config: 0x444, gws: false}
  - name: Navi 21
    target: gfx1030
    aliases: [Sienna Cichlid]
    graphics_ip: [10.3.0]
    pci_ids: [73a1, 73a2, 73a3, 73a5, 73ab, 73ae, 73af, 73bf]
    sold_as: [RX 6800, RX 6800 XT, RX 6900 XT, RX 6950 XT, Radeon PRO W6800, Radeon PRO V620]
    also_sold_as: [Radeon Pro W6800X, Radeon Pro W6800X Duo, Radeon Pro W6900X]
    reported: {pci_id: "73bf", family: 143, revision: 1, firmware: 120, sdma_firmware: 85, l2_kib: 4096, mhz: 2660,
      shader_engines: 4, arrays: 2, waves_per_simd: 16, address_config: 0x444}
  - name: Navi 22
    target: gfx1031
    aliases: [Navy Flounder]
    graphics_ip: [10.3.2]
    pci_ids: [73df]
    sold_as: [RX 6700, RX 6700 XT, RX 6750 XT, RX 6800M]
    also_sold_as: [RX 6700M, RX 6750 GRE, RX 6850M XT]
    reported: {pci_id: "73df", family: 143, revision: 0, firmware: 122, sdma_firmware: 80, l2_kib: 3072, mhz: 2725,
      shader_engines: 2, arrays: 2, waves_per_simd: 16, address_config: 0x444}
  - name: Navi 23
    target: gfx1032
    aliases: [Dimgrey Cavefish]
    graphics_ip: [10.3.4]
    pci_ids: [73e0, 73e1, 73e3, 73ef, 73ff]
    sold_as: [RX 6600, RX 6600 XT, RX 6650 XT, RX 6800S, Radeon PRO W6600]
    also_sold_as: [RX 6600M, RX 6600S, RX 6650M, RX 6650M XT, RX 6700S, RX 6600 LE, Radeon PRO W6600M, Radeon Pro W6600X]
    reported: {pci_id: "73ff", family: 143, revision: 0, firmware: 115, sdma_firmware: 76, l2_kib: 2048, mhz: 2200,
      shader_engines: 2, arrays: 2, waves_per_simd: 16, address_config: 0x444}
  - name: Van Gogh
    target: gfx1033
    integrated: true
    aliases: [Sephiroth]
    graphics_ip: [10.3.1]
    pci_ids: [1435, 163f]
    sold_as: [Steam Deck]
    also_sold_as: [Custom GPU 0405, Custom GPU 0932, Custom APU 0405, Custom APU 0932, Steam Deck OLED, Ryzen Z2 A]
    # Its firmware is Navi 23's, and its clock the rated one.
    reported: {pci_id: "163f", family: 144, revision: 0, firmware: 115, sdma_firmware: 76, l2_kib: 1024, mhz: 1600,
      shader_engines: 1, arrays: 1, waves_per_simd: 16, address_config: 0x444}
  - name: Navi 24
    target: gfx1034
    aliases: [Beige Goby]
    graphics_ip: [10.3.5]
    pci_ids: [7421, 7422, 7423, 7424, 743f]
    sold_as: [RX 6400, RX 6500 XT]
    also_sold_as: [RX 6300, RX 6300M, RX 6500M, Radeon PRO W6400, RX 6450M, RX 6500, RX 6550M, RX 6550S,
      Radeon PRO W6300, Radeon PRO W6300M, Radeon PRO W6500M]
    # Guessed from Navi 23's.
    reported: {pci_id: "743f", family: 143, revision: 0, firmware: 115, sdma_firmware: 76, l2_kib: 1024, mhz: 2200,
      shader_engines: 1, arrays: 2, waves_per_simd: 16, address_config: 0x444}
  - name: Rembrandt
    target: gfx1035
    integrated: true
    aliases: [Yellow Carp]
    graphics_ip: [10.3.3]
    pci_ids: [164d, 1681]
    sold_as: [Radeon 660M, Radeon 680M]
    also_sold_as: [Ryzen Z2 Go]
    ryzen: '6[689]\d0(u|h[sx]?)|7[357]3[56](u|hs?)'
    reported: {pci_id: "1681", family: 146, revision: 2, firmware: 98, sdma_firmware: 37, l2_kib: 2048, mhz: 2200,
      shader_engines: 1, arrays: 2, waves_per_simd: 16, address_config: 0x444, gws: false}
  - name: Raphael
    target: gfx1036
    integrated: true
    aliases: [Granite Ridge, Dragon Range]
    graphics_ip: [10.3.6]
    pci_ids: [13c0, 164e]
    also_sold_as: [Radeon 610M]
    ryzen: '[79][6-9][05]0(x|x3d)?|[789]\d[45][05]hx(3d)?'
    reported: {pci_id: "164e", family: 149, revision: 1, firmware: 22, sdma_firmware: 9, l2_kib: 256, mhz: 2200,
      shader_engines: 1, arrays: 1, waves_per_simd: 16, address_config: 0x444, gws: false}
  - name: Mendocino
    target: gfx1037
    integrated: true
    pci_ids: [1506]
    sold_as: [Radeon 610M]
    ryzen: '7[135]20[uc]'
  - name: Navi 31
    target: gfx1100
    aliases: [Plum Bonito]
    graphics_ip: [11.0.0]
    pci_ids: [7448, 7449, 744a, 744b, 744c, 745e]
    sold_as: [RX 7900 GRE, RX 7900 XT, RX 7900 XTX, Radeon PRO W7800, Radeon PRO W7900]
    also_sold_as: [RX 7900, RX 7900M, Radeon PRO W7900D]
    reported: {pci_id: "744c", family: 145, revision: 0, firmware: 542, sdma_firmware: 24, l2_kib: 6144, mhz: 2526,
      shader_engines: 6, arrays: 2, waves_per_simd: 16, address_config: 0x545}
  - name: Navi 32
    target: gfx1101
    aliases: [Wheat Nas]
    graphics_ip: [11.0.3]
    pci_ids: [7460, 7461, 7470, 747e]
    sold_as: [RX 7700 XT, RX 7800 XT, Radeon PRO W7700, Radeon PRO V710]
    also_sold_as: [RX 7700, RX 7800M]
    reported: {pci_id: "747e", family: 145, revision: 0, firmware: 632, sdma_firmware: 29, l2_kib: 4096, mhz: 2254,
      shader_engines: 3, arrays: 2, waves_per_simd: 16, address_config: 0x545}
  - name: Navi 33
    target: gfx1102
    aliases: [Hotpink Bonefish]
    graphics_ip: [11.0.2]
    pci_ids: [7480, 7483, 7489]
    sold_as: [RX 7600, RX 7600 XT, RX 7700S]
    also_sold_as: [RX 7600M, RX 7600M XT, RX 7600S, Radeon PRO W7500, Radeon PRO W7600, RX 7650 GRE]
    reported: {pci_id: "7480", family: 145, revision: 0, firmware: 412, sdma_firmware: 21, l2_kib: 2048, mhz: 2493,
      shader_engines: 2, arrays: 2, waves_per_simd: 16, address_config: 0x545}
  - name: Phoenix
    target: gfx1103
    integrated: true
    aliases: [Hawk Point, Phoenix1, Phoenix2, Phoenix3, HawkPoint1, HawkPoint2]
    graphics_ip: [11.0.1, 11.0.4]
    pci_ids: [15bf, 15c8, 1900, 1901]
    sold_as: [Radeon 740M, Radeon 760M, Radeon 780M]
    also_sold_as: [Ryzen Z1, Ryzen Z1 Extreme, Ryzen Z2, ROG Ally, ROG Ally X, Legion Go]
    ryzen: '[78][4-9]4[05](u|hs?)|8[3567]00ge?|z1'
    reported: {pci_id: "15bf", family: 148, revision: 7, firmware: 67, sdma_firmware: 23, l2_kib: 2048, mhz: 2700,
      shader_engines: 1, arrays: 2, waves_per_simd: 16, address_config: 0x545}
  - name: Strix Point
    target: gfx1150
    integrated: true
    aliases: [Strix]
    graphics_ip: [11.5.0]
    pci_ids: [150e]
    sold_as: [Radeon 880M, Radeon 890M]
    also_sold_as: [Ryzen Z2 Extreme]
    ryzen: 'ai3(6[05]|7[05])'
    reported: {pci_id: "150e", family: 150, revision: 4, firmware: 25, sdma_firmware: 11, l2_kib: 2048, mhz: 2900,
      shader_engines: 1, arrays: 2, waves_per_simd: 16, address_config: 0x545}
  - name: Strix Halo
    target: gfx1151
    integrated: true
    graphics_ip: [11.5.1]
    pci_ids: [1586]
    sold_as: [Radeon 8050S, Radeon 8060S]
    also_sold_as: [Radeon 8040S]
    ryzen: 'ai3(8[058]|9[025])'
    reported: {pci_id: "1586", family: 150, revision: 0, firmware: 32, sdma_firmware: 17, l2_kib: 2048, mhz: 2900,
      shader_engines: 2, arrays: 2, waves_per_simd: 16, address_config: 0x545}
  - name: Krackan Point
    target: gfx1152
    integrated: true
    aliases: [Krackan]
    pci_ids: [1114]
    sold_as: [Radeon 840M, Radeon 860M]
    ryzen: 'ai3[45]0'
    reported: {pci_id: "1114", family: 150, revision: 0, firmware: 16, sdma_firmware: 15, l2_kib: 1024, mhz: 3000,
      shader_engines: 1, arrays: 2, waves_per_simd: 16, address_config: 0x545}
  - name: Krackan2
    target: gfx1153
    integrated: true
    graphics_ip: [11.5.3]
    pci_ids: [1902]
    sold_as: [Radeon 820M]
    ryzen: 'ai330'
  - name: Navi 44
    target: gfx1200
    graphics_ip: [12.0.0]
    pci_ids: [7590]
    sold_as: [RX 9060, RX 9060 XT]
    reported: {pci_id: "7590", family: 152, revision: 1, firmware: 58, sdma_firmware: 380, l2_kib: 4096, mhz: 2780,
      shader_engines: 2, arrays: 2, waves_per_simd: 16, address_config: 0x545}
  - name: Navi 48
    target: gfx1201
    graphics_ip: [12.0.1]
    pci_ids: [7550, 7551]
    sold_as: [RX 9070, RX 9070 XT]
    also_sold_as: [RX 9070 GRE, Radeon AI PRO R9700, Radeon AI PRO R9700S, Radeon AI PRO R9600D, R9700, R9700S, R9600D]
    reported: {pci_id: "7550", family: 152, revision: 1, firmware: 1012, sdma_firmware: 838, l2_kib: 8192, mhz: 2400,
      shader_engines: 4, arrays: 2, waves_per_simd: 16, address_config: 0x545}
